import { expect, test } from 'vitest';
import { loadWorkflow } from '../../config/load.ts';
import { ISSUE, loadContent, writeWorkflow } from './workflow-files.ts';

const CLEAN = `---
tracker:
  kind: local
  required_labels: [prêt]
  columns:
    review: In Review
repos:
  - url: /srv/app
    checks: [npm test]
agent:
  plan_approval: true
budget:
  issue_usd: 5
permissions:
  paths: { a: ask, b: deny }
hooks:
  before_run: |
    echo café
    ---
---
Fix {{ issue.title }}.

Thank you.
`;

const utf16 = Buffer.from(`\ufeff${CLEAN}`, 'utf16le');

test.each(
  Object.entries({
    'a BOM': `\ufeff${CLEAN}`,
    CRLF: CLEAN.replaceAll('\n', '\r\n'),
    'UTF-16': utf16,
    'big-endian UTF-16': Buffer.from(utf16).swap16(),
    'blank first lines': `\n  \n${CLEAN}`,
    'spaces after the fences': CLEAN.replace(/^---$/gm, '--- \t'),
    'no final newline': CLEAN.trimEnd(),
    'a column in another case': CLEAN.replace('In Review', 'in review'),
    'a choice in another case': CLEAN.replace('local', 'Local'),
    'no-break spaces': CLEAN.replace('    review: In Review', '    review: In Review'.replaceAll(' ', '\u00a0')),
    'a decomposed accent': CLEAN.replace('prêt', 'prêt'.normalize('NFD')),
    'a quoted number': CLEAN.replace('5', '"5.0"'),
    'yes for true': CLEAN.replace('true', 'Yes'),
    'a quoted boolean': CLEAN.replace('true', '"true"'),
    'one string for a list': CLEAN.replace('[npm test]', 'npm test'),
    'one map for a list': CLEAN.replace('  - url', '    url'),
    'empty blocks': CLEAN.replace('budget:', 'sandbox:\nmodels:\nnotify: []\nserver: ~\nbudget:'),
    'a default written out': CLEAN.replace('budget:', 'budget:\n  rounds: 5 # as it is anyway'),
    'keys in another order': CLEAN.replace('a: ask, b: deny', 'b: deny, a: ask'),
    'a merged map': CLEAN.replace('issue_usd: 5', '<<: { issue_usd: 5 }'),
  }),
)('a file with %s means the same as a clean one', async (_, content) => {
  const [clean, variant] = [await loadContent(CLEAN), await loadContent(content)];
  expect(variant.lines).toEqual([]);
  expect(variant.settings).toEqual(clean.settings);
  expect(variant.workflow.hash).toBe(clean.workflow.hash);
  expect(variant.workflow.prompt(ISSUE, null)).toBe('Fix Fix the login.\n\nThank you.');
});

test('the hash follows the settings and each template', async () => {
  const contents = [
    CLEAN,
    CLEAN.replace('5', '6'),
    CLEAN.replace('Thank you', 'Thanks'),
    CLEAN.replace('budget:', 'delivery: { title: "fix: {{ title }}" }\nbudget:'),
    CLEAN.replace('budget:', 'delivery: { branch: "{{ issue.id }}" }\nbudget:'),
  ];
  const results = await Promise.all(contents.map((content) => loadContent(content)));
  expect(new Set(results.map(({ workflow }) => workflow.hash)).size).toBe(contents.length);
});

test('lines are counted as the editor shows them', async () => {
  const content = `\ufeff\n${CLEAN.replace('5', 'five').replace('title', 'titel')}`.replaceAll('\n', '\r\n');
  expect((await loadContent(content)).diagnostics.map(({ line }) => line)).toEqual([14, 22]);
});

test('a file with no front matter is all prompt', async () => {
  const { workflow } = await loadContent('Do {{ issue.identifier }}\n---\nnow: please\n---\n', { offline: true });
  expect(workflow.prompt(ISSUE, null)).toBe('Do ENG-12\n---\nnow: please\n---');
});

test('settings with no --- around them are an error, not a prompt', async () => {
  const { diagnostics, loaded } = await loadWorkflow(writeWorkflow('# Mine\nrepos:\n  - url: ../app\n'), {
    env: {},
    offline: true,
  });
  expect(loaded).toBeNull();
  expect(diagnostics).toContainEqual(
    expect.objectContaining({ line: 2, message: expect.stringContaining('two lines of ---') }),
  );
});
