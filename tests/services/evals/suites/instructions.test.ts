import { describe, expect, it } from 'vitest';
import { commentNote, editNote, feedbackNote, IMAGES_NOTE } from '../../../../core/text/notes.ts';
import { instructionFromCommit } from '../../../../services/evals/suites/commit-instruction.ts';
import { instructionFromTask } from '../../../../services/evals/suites/task-instruction.ts';
import { commandFor, TestFiles } from '../../../../services/evals/suites/test-files.ts';
import { unstatedNames } from '../../../../services/evals/suites/unstated-names.ts';

const SOLUTION = `diff --git a/CHANGELOG.md b/CHANGELOG.md
--- a/CHANGELOG.md
+++ b/CHANGELOG.md
@@ -1 +1,2 @@
+Make slug() drop accents
diff --git a/src/slug.js b/src/slug.js
--- a/src/slug.js
+++ b/src/slug.js
@@ -1 +1,3 @@
-export function slug(text) {
+export function slug(text, options) {
+  const plain = text.normalize('NFKD');
diff --git a/src/fold-case.js b/src/fold-case.js
new file mode 100644
--- /dev/null
+++ b/src/fold-case.js
@@ -0,0 +1,2 @@
+export function foldCase(text) {}
+export const UNTESTED = 1;
`;
const HIDDEN = {
  'test/slug.test.js': "import { foldCase } from '../src/fold-case.js';\ntest('drop accents', () => slug(plain));",
  'tests/test_slug.py': 'def test_keeps_digits(): pass',
};
const change = {
  solution: Buffer.from(SOLUTION),
  hidden: Object.entries(HIDDEN).map(([path, text]) => ({ path, content: Buffer.from(text) })),
  tests: Object.keys(HIDDEN),
};

describe("a commit's instruction", () => {
  it.each([
    ['Make slug() drop accents (#12)\n\nFixes #7\nSigned-off-by: A <a@example.com>\n', 'Make slug() drop accents'],
    ['fixes: slugs\r\n\r\nThey had\r\naccents.\r\n', 'fixes: slugs\n\nThey had\naccents.'],
    ['Fix slugs\n\nURLs broke. See slug.test.js for more. Keep digits.', 'Fix slugs\n\nURLs broke. Keep digits.'],
    ['Fix slugs\n\n- Keep digits\n- test_keeps_digits shows it\n- Add unit tests', 'Fix slugs\n\n- Keep digits'],
    ['Fix slugs\n\nThe case "drop accents" is new. Added a test for it.', 'Fix slugs'],
    ["Fix slugs\n\nNow `const plain =\ntext.normalize('NFKD')` does it.", 'Fix slugs'],
    ["Fix slugs\n\n```js\n// Like so.\nconst plain = text.normalize('NFKD');\n```", 'Fix slugs'],
    ["Fix slugs\n\n```js\nslug('é') // gave ''\n```", "Fix slugs\n\n```js\nslug('é') // gave ''\n```"],
    ['Fix slugs\n\nAs in https://example.com/a/b/pull/3.\n\n(cherry picked from commit 1a2b3c4)', 'Fix slugs'],
    ['Add a test runner flag', 'Add a test runner flag'],
    ['Make slug.test.js pass', ''],
  ])('from %j is %j', (message, instruction) => {
    expect(instructionFromCommit(message, change)).toBe(instruction);
  });

  it('is said to lack the names that only the solution and the tests have', () => {
    expect(unstatedNames(change, 'Drop accents')).toEqual(['src/fold-case.js', 'foldCase']);
    expect(unstatedNames(change, 'Add `foldCase` in src/fold-case.js.')).toEqual([]);
  });
});

describe("a task's instruction", () => {
  const author = { name: 'Ada' };
  const issue = { title: 'Greet people', description: 'Say hello.\n' };
  const note = (text, from = 'person') => ({ type: 'note', data: { from, text } });
  const review = (verdict, body, comments = []) =>
    note(feedbackNote({ kind: 'review', author, verdict, body, comments }));

  it('is the issue alone if nobody said more', () => {
    const entries = [note(IMAGES_NOTE), note(editNote(issue)), note('CI failed.', 'drover'), review('approve', 'Good')];
    expect(instructionFromTask(issue, entries)).toBe('Greet people\n\nSay hello.');
    expect(instructionFromTask({ ...issue, isDirect: true }, [])).toBe('Say hello.');
  });

  it('has what people said, without their names, their commands or the work that they quoted', () => {
    const inline = { thread: 't1', path: 'greet.js', line: 3, hunk: '+const answer = "```";', body: 'Trim the name.' };
    const entries = [
      { type: 'ended', data: { kind: 'asked', question: 'Which language?' } },
      note(commentNote({ author, body: 'English.\n@drover budget 20' }, false)),
      note(commentNote({ author, body: 'British English.' }, true)),
      review('request_changes', 'Nearly.', [inline, { ...inline, line: null, hunk: '', body: 'No full stop.' }]),
      note(feedbackNote({ kind: 'comment', author, body: 'And export it.' }, true)),
    ];
    expect(instructionFromTask(issue, entries).split('\n\n').slice(4)).toEqual([
      'Question: Which language?',
      'Answer: English.',
      'British English.',
      'Nearly.',
      'About greet.js: Trim the name.',
      'About greet.js: No full stop.',
      'And export it.',
    ]);
  });
});

describe('test files', () => {
  const roleOf = (files, path, text = '') => (!files.holds(path) ? 'code' : files.runs(path, text) ? 'test' : 'helper');

  it.each([
    [
      'test',
      ['src/a.test.ts', 'pkg/a_test.go', 'test_a.py', 'spec/a_spec.rb', 'src/test/ATest.java', 't/a.t', 'test.js'],
    ],
    ['helper', ['tests/support/a.ts', 'conftest.py', 'pkg/testdata/a.json', 'src/a.test.ts.snap', 'tests/test_a.json']],
    ['code', ['src/latest.js', 'src/lib.rs', 'contest/a.py', 'src/Contest.java', 'api.spec.yaml', 'docs/test.md']],
  ])('are known by their names: %s', (role, paths) => {
    expect(paths.filter((path) => roleOf(new TestFiles(), path) !== role)).toEqual([]);
  });

  it('are known by the tests in them, or by the globs that are given', () => {
    expect(roleOf(new TestFiles(), 'test/slug.js', "it('works', () => {})")).toBe('test');
    const chosen = new TestFiles(['checks/*.sh']);
    expect(['checks/a.sh', 'src/a.test.ts'].map((path) => roleOf(chosen, path))).toEqual(['test', 'helper']);
  });

  it('stay words in a command, whatever they are called', () => {
    const tests = ['-x.test.js', "a/$(it's $&).test.js", 'a/b.test.js'];
    expect(commandFor('run {files}', tests)).toBe("run ./-x.test.js 'a/$(it'\\''s $&).test.js' a/b.test.js");
    expect(commandFor(`go test {folders} $\{files}`, tests)).toBe(`go test . ./a $\{files}`);
  });
});
