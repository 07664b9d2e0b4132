import { expect, test } from 'vitest';
import { Outage } from '../../../core/errors.ts';
import { OPERATOR } from '../../../core/issue.ts';
import { withLookUps } from '../../../services/reconciler/look-ups.ts';
import { ISSUE, load } from '../../config/workflow-files.ts';

const IMAGE = '![](https://uploads.example/1)';

test.each([
  ['open', IMAGE, ['answer', 'download']],
  ['prompt', IMAGE, ['answer', 'download']],
  ['stop', IMAGE, ['download']],
  ['open', 'No image', []],
])("a session's %s, on an issue that says %j, leads to %j", async (kind, description, expected) => {
  const calls = [];
  const board = {
    relatives: async () => [],
    async upload() {
      calls.push('download');
      return null;
    },
    sessions: {
      async ensureActivity() {
        calls.push('answer');
        throw new Outage('Linear', 'An answer that fails holds nothing up.');
      },
    },
  };
  const comment = { id: '1', author: OPERATOR, body: '', signal: { session: 's', kind, words: '' } };
  const facts = {
    workflow: (await load('')).workflow,
    issue: { ...ISSUE, description },
    task: null,
    incoming: [{ source: 'issue', comment }],
  };
  await withLookUps({ outside: { board: () => board } }, facts);
  expect(calls).toEqual(expected);
});
