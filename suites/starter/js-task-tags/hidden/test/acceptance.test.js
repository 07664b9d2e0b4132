import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { run } from '../src/cli.js';

function open(context, content) {
  const file = join(mkdtempSync(join(tmpdir(), 'tags-')), 'list.json');
  context.after(() => rmSync(join(file, '..'), { recursive: true }));
  if (content) writeFileSync(file, content);
  return (line) => run(line.split(' '), file);
}

test('tells tags from the title', (context) => {
  const tasks = open(context);
  tasks('add +Work Learn C++ +1 + +a_b +deep-dive2 +work');
  assert.deepEqual(tasks('list').lines, ['1. [ ] Learn C++ +1 + +a_b +deep-dive2 +work']);
  assert.deepEqual(tasks('tags').lines, ['deep-dive2 1', 'work 1']);
});

test('refuses a task with only tags', (context) => {
  const tasks = open(context);
  assert.deepEqual(tasks('add +home'), tasks('add'));
  assert.equal(tasks('add +home').status, 2);
  assert.match(tasks('add').lines.join('\n'), /\btags\b/);
  assert.deepEqual(tasks('list').lines, []);
});

test('filters by every tag, keeps the numbers, and counts only open tasks', (context) => {
  const tasks = open(context);
  for (const words of ['One +home', 'Two +homework +constructor', 'Three +home +errands', 'Four +home +gone']) {
    tasks(`add ${words}`);
  }
  tasks('done 4');
  assert.deepEqual(tasks('list +HOME +errands').lines, ['3. [ ] Three +errands +home']);
  assert.deepEqual(tasks('list +gone').lines, ['4. [x] Four +gone +home']);
  assert.deepEqual(tasks('list +none'), { status: 0, lines: [] });
  assert.deepEqual(tasks('tags'), { status: 0, lines: ['constructor 1', 'errands 1', 'home 2', 'homework 1'] });
});

test('keeps working on a file from before tags', (context) => {
  const tasks = open(context, '[["Old",true],["Older",false]]');
  assert.deepEqual(tasks('tags').lines, []);
  tasks('add New +home');
  assert.deepEqual(tasks('list').lines, ['1. [x] Old', '2. [ ] Older', '3. [ ] New +home']);
});
