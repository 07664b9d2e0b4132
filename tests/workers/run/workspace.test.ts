import { join } from 'node:path';
import { expect, it } from 'vitest';
import { candidateOf } from '../../../workers/run/deliver/candidate.ts';
import { BROKEN_REPOSITORY } from '../../../workers/run/workspace/git-scripts.ts';
import { createRepository, git } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { createSandboxes } from '../sandbox/harness.ts';
import { BRANCH, sh, startWork } from './clones.ts';

const pathsOf = ({ changes }) => changes.map(({ path }) => path);

it('carries odd names, links, modes, binary files and deletions to another machine and into the commit', async () => {
  const files = { 'gone.txt': 'a', 'run.sh': 'b', folder: 'c', '.gitignore': '*.log\n' };
  const work = await startWork(createRepository(files));
  const names = ['--force', ':(top)*', 'naïve "ü".txt', 'two\nlines', 'back\\slash'];
  for (const name of names) await work.sandbox.writeFile(name, Buffer.from(name));
  await work.step('rm gone.txt folder; mkdir folder; touch folder/inside; chmod +x run.sh');
  await work.step("ln -s ../nowhere link; printf '\\000\\377\\r\\n' >blob; touch a.log b.log; git add -f b.log");

  const resumed = await work.resume();
  expect(await resumed.workspace.checkpoint()).toEqual({});
  expect([...(await resumed.sandbox.readFile('blob', 9))]).toEqual([0, 255, 13, 10]);
  expect(await sh(resumed.sandbox, 'readlink link; test -x run.sh; ls ./*.log')).toBe('../nowhere\n./b.log\n');
  const { changes } = await candidateOf(resumed);
  expect(Object.fromEntries(changes.map(({ path, content }) => [path, content?.mode ?? null]))).toEqual({
    ...Object.fromEntries([...names, 'b.log', 'blob', 'folder/inside'].map((name) => [name, '100644'])),
    'gone.txt': null,
    folder: null,
    link: '120000',
    'run.sh': '100755',
  });
});

it('looks only at the files that a step names, unless more may have changed through them', async () => {
  const work = await startWork(createRepository({ 'gone.txt': 'a', 'real/file': 'a', '.gitignore': '*.log\n' }));
  const savedAfter = async (script, changedOnly?) => {
    await work.step(script, changedOnly);
    return pathsOf(await candidateOf(work)).filter((path) => !path.startsWith('link'));
  };
  // With no earlier look to build on, it takes everything.
  expect(await savedAfter('ln -s real link; ln -s real/file link-to-file; touch a.log first', ['a.log'])).toEqual([
    'first',
  ]);
  expect(
    await savedAfter('rm gone.txt first; touch "new *" "new aside"', [
      'gone.txt',
      'first',
      `${work.sandbox.workspace}/new *`,
    ]),
  ).toEqual(['gone.txt', 'new *']);
  expect(await savedAfter('rm new*')).toEqual(['gone.txt']);

  expect(await savedAfter('echo b >link-to-file', ['link-to-file'])).toEqual(['gone.txt', 'real/file']);
  expect(await savedAfter('echo a | tr -d "\\n" >link/file', ['link/file'])).toEqual(['gone.txt']);
  expect(await savedAfter('echo >.gitignore', ['.gitignore'])).toEqual(['.gitignore', 'a.log', 'gone.txt']);
});

it("builds on the branch's head whether the agent commits, amends, switches branch or rebases", async () => {
  const repository = createRepository();
  const theirs = repository.commit(BRANCH, { 'theirs.txt': '' });
  const base = repository.commit('main', { 'base.txt': '' });
  const work = await startWork(repository);
  const expectCandidate = async (bench, parents, paths) => {
    const candidate = await candidateOf(bench);
    expect([candidate.parents, pathsOf(candidate)]).toEqual([parents, paths]);
  };

  await work.step('touch a; git add a; git commit -q --amend -m Mine');
  await expectCandidate(work, [theirs], ['a']);
  await work.step('git switch -qc side; touch b; git add b; git commit -qm Side; git switch -q --detach; touch c');
  await expectCandidate(work, [theirs], ['a', 'b', 'c']);
  await work.step('git rebase -q origin/main');
  await expectCandidate(await work.resume(), [theirs, base], ['a', 'b', 'c']);
});

it("keeps the base's side of a merge in progress through a restore", async () => {
  const repository = createRepository({ 'both.txt': 'old\n', 'base.txt': 'old\n' });
  const head = repository.commit(BRANCH, { 'both.txt': 'branch\n' });
  const base = repository.commit('main', { 'both.txt': 'base\n', 'base.txt': 'new\n' });
  const work = await startWork(repository);
  const { conflicts, write } = await work.workspace.mergeBase();
  work.keep(write);
  expect(conflicts).toEqual(['both.txt']);

  const resumed = await work.resume();
  await sh(resumed.sandbox, 'git restore .; echo both >both.txt');
  await resumed.workspace.checkpoint();
  const candidate = await candidateOf(resumed);
  expect([candidate.parents, pathsOf(candidate)]).toEqual([[head, base], ['both.txt']]);
});

it('does not claim to merge a base that a person has forced out of the branch', async () => {
  const repository = createRepository();
  const base = repository.commit('main', { 'base.txt': '' });
  repository.commit(BRANCH, { 'first.txt': '' });
  const work = await startWork(repository);
  await work.step('touch mine.txt');

  git(repository.path, 'update-ref', `refs/heads/${BRANCH}`, `${base}^`);
  const forced = repository.commit(BRANCH, { 'first.txt': 'again' });
  [work.source.branchSha] = await work.source.mirror.fetch([BRANCH]);
  await work.workspace.moveOnto(forced, BRANCH);
  const candidate = await candidateOf(work);
  expect([candidate.parents, pathsOf(candidate)]).toEqual([[forced], ['mine.txt']]);
});

it('gives work up when the base that it was built on has been rewritten', async () => {
  const repository = createRepository();
  repository.commit('main', { 'mistake.txt': 'A mistake' });
  const work = await startWork(repository);
  await work.step('touch mine.txt');
  git(repository.path, 'update-ref', 'refs/heads/main', 'main^');
  expect((await work.resume()).workspace).toBeNull();
});

it('notices a deleted .git even where the sandbox lies inside a checkout of the same project', async () => {
  const repository = createRepository();
  const checkout = scratchDir();
  git(checkout, 'clone', repository.path, '.');
  const work = await startWork(repository, { sandboxes: createSandboxes({ hostDir: join(checkout, 'data') }) });
  await expect(work.step('rm -rf .git')).rejects.toMatchObject({ exitCode: BROKEN_REPOSITORY });
});
