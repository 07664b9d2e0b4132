import { chmodSync, cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadSuite } from '../../config/suite/load.ts';
import { repoOfCase } from '../../core/eval/case.ts';
import { writeFiles } from '../support/repository.ts';
import { scratchDir } from '../support/scratch.ts';

const COMMIT = '1234567e89'.repeat(4);
const REMOTE = `repo: https://example.com/acme/app.git\ncommit: ${COMMIT}`;
const caseText = (keys, instruction = 'Fix it.') => `---\n${keys}\n---\n${instruction}\n`;
const ALONE = { 'one/CASE.md': caseText('checks: [./check]'), 'one/repo/a.txt': 'a\n', 'one/hidden/check': 'true\n' };

function suiteOf(files) {
  const dir = scratchDir();
  writeFiles(dir, files);
  return dir;
}

const onlyCase = async (dir) => (await loadSuite(dir)).suite.cases[0];
const errorsIn = (dir) =>
  loadSuite(dir).then(
    () => 'no error',
    ({ message, output, fix }) => [message, output, fix].join('\n').replaceAll(`${dir}/`, ''),
  );

describe('a case', () => {
  it('is read with its keys, and with its instruction as plain text', async () => {
    const keys = `repo: ../app\ncommit: ${COMMIT.toUpperCase()}\nsetup: npm ci\nsetup_inputs: package.json
checks: [echo $HOME, { run: slow, timeout_minutes: 2 }]\nnotes: mine`;
    const dir = suiteOf({ 'one/CASE.md': caseText(keys, 'Print {{ name }}.\n\n---\nAnd more.') });
    const { suite, warnings } = await loadSuite(dir);
    expect(suite.cases).toMatchObject([
      {
        id: 'one',
        instruction: 'Print {{ name }}.\n\n---\nAnd more.',
        start: { url: join(dir, 'app'), commit: COMMIT },
        setup: 'npm ci',
        setupInputs: ['package.json'],
        checks: [
          { run: 'echo $HOME', timeoutMs: 1_800_000 },
          { run: 'slow', timeoutMs: 120_000 },
        ],
        hidden: [],
        solution: null,
      },
    ]);
    expect(warnings).toMatchObject([{ severity: 'warning', line: 7, key: 'notes' }]);
  });

  it('keeps bytes, modes and links, and leaves out a .git', async () => {
    const bytes = Buffer.from([0xef, 0xbb, 0xbf, 0, 255, 13, 10]);
    const dir = suiteOf({ ...ALONE, 'one/hidden/data/é.bin': bytes, 'one/repo/.git/HEAD': '' });
    chmodSync(join(dir, 'one/hidden/check'), 0o755);
    symlinkSync('../a.txt', join(dir, 'one/hidden/data/link'));
    const { start, hidden } = await onlyCase(dir);
    expect(start.files.map(({ path }) => path)).toEqual(['a.txt']);
    expect(hidden).toEqual([
      { path: 'check', mode: '100755', content: Buffer.from('true\n') },
      { path: 'data/link', mode: '120000', content: Buffer.from('../a.txt') },
      { path: 'data/é.bin', mode: '100644', content: bytes },
    ]);
  });

  it('is the same as Windows saves it', async () => {
    const files = { ...ALONE, 'one/solution.patch': 'diff --git a/a b/a\n+one\n' };
    const saved = ['one/CASE.md', 'one/solution.patch'].map((name) => [
      name,
      `\ufeff${files[name].replaceAll('\n', '\r\n')}`,
    ]);
    expect(await onlyCase(suiteOf({ ...files, ...Object.fromEntries(saved) }))).toEqual(await onlyCase(suiteOf(files)));
  });

  it('keeps the carriage returns of a patch to files that have them', async () => {
    const patch = 'diff --git a/a b/a\n+one\r\n';
    expect((await onlyCase(suiteOf({ ...ALONE, 'one/solution.patch': patch }))).solution.toString()).toBe(patch);
  });

  it('has a hash that changes with all that a trial depends on, and with nothing else', async () => {
    const hashWith = async (files) => (await onlyCase(suiteOf({ ...ALONE, ...files }))).hash;
    const executable = suiteOf(ALONE);
    chmodSync(join(executable, 'one/hidden/check'), 0o755);
    const hashes = [
      await hashWith({}),
      await hashWith({ 'one/CASE.md': caseText('checks: [./check]', 'Fix that.') }),
      await hashWith({ 'one/CASE.md': caseText('checks: [./other]') }),
      await hashWith({ 'one/CASE.md': caseText('checks: [./check]\nsetup: make') }),
      await hashWith({ 'one/repo/a.txt': 'b\n' }),
      await hashWith({ 'one/hidden/check': 'false\n' }),
      (await onlyCase(executable)).hash,
    ];
    expect(new Set(hashes).size).toBe(hashes.length);
    const reworded = caseText('# A remark.\nchecks:\n  - run: ./check');
    expect(await hashWith({ 'one/CASE.md': reworded, 'one/solution.patch': 'x', 'one/NOTES.md': 'x' })).toBe(hashes[0]);
  });

  it.each([
    [caseText(REMOTE), /one\/CASE.md: error: checks: Nothing tells success\. Add "checks/],
    [caseText(`${REMOTE}\nchecks: [a]`, ''), /CASE.md:\d: error: There is no instruction/],
    [caseText('checks: [a]'), /error: repo: Give the git URL .* repo\/ folder/],
    [caseText('repo: .\nchecks: [a]'), /error: commit: Give the id of the commit/],
    [
      caseText('repo: .\ncommit: main\nchecks: [a]'),
      /CASE.md:3: error: commit: .*git rev-parse NAME" prints\.\nCorrect/,
    ],
    [caseText(`${REMOTE}\nchecks: [{ timeout_minutes: 1 }]`), /CASE.md:4: error: checks\[0\].run: Give the command/],
    [caseText(`${REMOTE}\ncheck: [a]`), /CASE.md:4: warning: check: .*Did you mean "checks"/],
    [caseText(`repo: ext::sh\ncommit: ${COMMIT}\nchecks: [a]`), /CASE.md:2: error: repo: Git's ext::/],
    [
      caseText(`repo: https://a:hunter22@example.com/a\ncommit: ${COMMIT}\nchecks: [a]`),
      /^(?!.*hunter22).*Take the login out/s,
    ],
    ['---\nchecks: [a]\n', /CASE.md:1: error: The settings that start here never end/],
    [Buffer.from([0xe9, 0x0a]), /CASE.md: error: The file is not in UTF-8/],
  ])('says what is wrong with %j', async (text, error) => {
    expect(await errorsIn(suiteOf({ 'one/CASE.md': text }))).toMatch(error);
  });

  it('cannot start from both a commit and a folder', async () => {
    const dir = suiteOf({ ...ALONE, 'one/CASE.md': caseText(`${REMOTE}\nchecks: [a]`) });
    expect(await errorsIn(dir)).toContain('CASE.md:2: error: repo: The case also has a repo/ folder.');
  });

  it('follows no link out of its folder', async () => {
    const outside = suiteOf({ 'secret.txt': 'secret' });
    const dir = suiteOf({ ...ALONE, 'two/CASE.md': caseText(`${REMOTE}\nchecks: [a]`) });
    symlinkSync(join(outside, 'secret.txt'), join(dir, 'one/hidden/absolute'));
    symlinkSync('x/../../CASE.md', join(dir, 'one/repo/upward'));
    symlinkSync(outside, join(dir, 'two/hidden'));
    symlinkSync(join(outside, 'secret.txt'), join(dir, 'two/solution.patch'));
    expect((await errorsIn(dir)).match(/^\S+(?=: error: .*Put a copy)/gm)).toEqual([
      'one/repo/upward',
      'one/hidden/absolute',
      'two/hidden',
      'two/solution.patch',
    ]);
  });
});

describe('a suite', () => {
  it('has the folders that are not set aside, in order, and one of them is a suite too', async () => {
    const dir = suiteOf({ ...ALONE, 'README.md': '', '_old/CASE.md': 'broken', '.git/HEAD': '' });
    cpSync(join(dir, 'one'), join(dir, 'another'), { recursive: true });
    const idsIn = async (path) => (await loadSuite(path)).suite.cases.map(({ id }) => id);
    expect(await idsIn(dir)).toEqual(['another', 'one']);
    expect(await idsIn(join(dir, 'one/'))).toEqual(['one']);
    expect(await idsIn(join(dir, 'one/CASE.md'))).toEqual(['one']);
    expect(await idsIn('starter/js-csv-chunks')).toEqual(['js-csv-chunks']);
  });

  it('is refused rather than read in part', async () => {
    expect(await errorsIn(suiteOf({ ...ALONE, 'two/notes.md': '' }))).toMatch(/no CASE.md in two\..*start .* with _/s);
    expect(await errorsIn(suiteOf({ ...ALONE, 'a b/CASE.md': '' }))).toContain('a b: error: A folder');
    expect(await errorsIn(suiteOf({ 'README.md': '' }))).toContain('has no cases');
    expect(await errorsIn(join(scratchDir(), 'missing'))).toMatch(/There is no folder.*"starter"/s);
  });
});

describe("a case's repository", () => {
  const entry = { url: 'git@example.com:Acme/app.git', login: { ref: '$A' }, setup: 'npm ci', setupInputs: ['a'] };
  const plain = { setup: null, setupInputs: null };

  it.each(['https://example.com/acme/app', 'ssh://git@example.com/acme/app.git/'])(
    "is the workflow's for %s",
    (url) => {
      expect(repoOfCase(plain, url, [entry])).toEqual(entry);
    },
  );

  it.each(['https://example.com/acme/app2', 'https://example.com.evil.test/acme/app', '/acme/app', ''])(
    'gets no login and no setup for %j',
    (url) => {
      expect(repoOfCase(plain, url, [entry])).toMatchObject({ url, login: null, setup: null, checks: [] });
    },
  );

  it("does not apply the workflow's inputs to a setup of its own", () => {
    expect(repoOfCase({ ...plain, setup: 'make' }, entry.url, [entry])).toMatchObject({
      setup: 'make',
      setupInputs: null,
    });
  });
});
