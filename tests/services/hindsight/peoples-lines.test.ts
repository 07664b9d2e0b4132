import { expect, it } from 'vitest';
import { Refusal } from '../../../core/errors.ts';
import { peoplesLines } from '../../../services/hindsight/peoples-lines.ts';
import { cloneOf, mirrorOf } from '../../adapters/git/fixtures.ts';
import { createRepository, git, writeFiles } from '../../support/repository.ts';

const text = (...lines) => `${lines.join('\n')}\n`;

/** The agent has pushed three lines. Meanwhile the base has gained two, which must count for nobody. */
function pullRequest() {
  const repository = createRepository({ 'old.txt': text('old 1', 'old 2') });
  const clone = cloneOf(repository);
  const run = (...args) => git(clone, ...args);
  const commit = (files, ...how) => {
    writeFiles(clone, files);
    run('add', '--all');
    run('commit', '--message', 'Change', ...how);
    return run('rev-parse', 'HEAD');
  };
  const firstBase = run('rev-parse', 'HEAD');
  commit({ 'other.txt': text('other 1', 'other 2') });
  run('checkout', '-b', 'work', firstBase);
  const agents = commit({ 'new.txt': text('a', 'b', 'c') });

  /** As a forge does it: the branch is deleted, and only the pull request's own refs keep its commits. */
  async function measure(method, edits = [{ from: agents, to: run('rev-parse', 'HEAD') }]) {
    run('checkout', 'main');
    if (method === 'merge') run('merge', '--no-ff', '--message', 'Merge', 'work');
    else if (method === 'fast-forward') run('merge', '--ff-only', 'work');
    else if (method === 'rebase')
      run('cherry-pick', '-x', ...run('rev-list', '--reverse', '--no-merges', 'main..work').split('\n'));
    else run('merge', '--squash', 'work') && commit({});
    commit({ 'later.txt': text('later') });
    run('push', 'origin', 'main', 'work:refs/pull/1/head', `${agents}:refs/pull/1/replaced`);
    return peoplesLines(mirrorOf(repository.path), { edits, base: { branch: 'main', sha: firstBase } });
  }
  return { run, commit, agents, measure };
}

it.each(['merge', 'squash', 'rebase', 'fast-forward'])('counts only their own lines after a %s', async (method) => {
  const { run, commit, measure } = pullRequest();
  commit({ 'new.txt': text('a', 'B', 'c', 'd') });
  run('merge', '--message', 'Update the branch', 'main');
  commit({ 'old.txt': text('old 1') });
  expect(await measure(method)).toEqual({ rewritten: 1, changed: 4 });
});

it('counts nothing for a rebase, a move or a picture', async () => {
  const { run, commit, measure } = pullRequest();
  run('rebase', 'main');
  commit({ 'new.txt': null, 'moved.txt': text('a', 'b', '', 'c'), 'logo.png': '\0PNG\nbytes\n' });
  expect(await measure('merge')).toEqual({ rewritten: 0, changed: 0 });
});

it("sees into a commit of the agent's that was amended", async () => {
  const { commit, measure } = pullRequest();
  commit({ 'new.txt': text('a') }, '--amend');
  expect(await measure('squash')).toEqual({ rewritten: 2, changed: 2 });
});

it("leaves out the agent's later round, and what people did to their own lines", async () => {
  const { commit, agents, measure } = pullRequest();
  const first = commit({ 'new.txt': text('A', 'b', 'c', 'draft') });
  const round = commit({ 'new.txt': text('A', 'b', 'draft', 'x', 'y') });
  const second = commit({ 'new.txt': text('A', 'b', 'final', 'x') });
  const edits = [
    { from: agents, to: first },
    { from: round, to: second },
  ];
  expect(await measure('squash', edits)).toEqual({ rewritten: 2, changed: 4 });
});

it('gives no figure for a commit that the remote has lost', async () => {
  const { agents, measure } = pullRequest();
  await expect(measure('squash', [{ from: agents, to: 'f'.repeat(40) }])).rejects.toThrow(Refusal);
});
