import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { run } from '../src/cli.js';

const folder = mkdtempSync(join(tmpdir(), 'tasks-'));
after(() => rmSync(folder, { recursive: true }));

test('adds, finishes and lists tasks', () => {
  const file = join(folder, 'tasks.json');
  run(['add', 'Buy', 'milk'], file);
  run(['add', 'Call', 'the', 'bank'], file);
  run(['done', '1'], file);
  assert.deepEqual(run(['list'], file).lines, ['1. [x] Buy milk', '2. [ ] Call the bank']);
});
