import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { HostGit } from '../../../../adapters/git/host-git.ts';
import { fetchWork } from '../../../../services/evals/suites/past-work.ts';
import { fetchRange } from '../../../../services/evals/suites/range.ts';
import { SuiteFolder } from '../../../../services/evals/suites/suite-folder.ts';
import { git, writeFiles } from '../../../support/repository.ts';
import { scratchDir } from '../../../support/scratch.ts';

function checkout() {
  const dir = scratchDir();
  git(dir, 'init', '--initial-branch=main');
  const run = (...args) => git(dir, ...args) && git(dir, 'rev-parse', 'HEAD');
  const commit = (name) => {
    writeFiles(dir, { [name]: name });
    git(dir, 'add', '--all');
    return run('commit', '--message', name);
  };
  return { dir, run, commit, mirror: new HostGit({ dir: scratchDir() }).mirror({ url: dir, login: async () => null }) };
}

describe("a task's work", () => {
  it.each([
    ['is not merged', []],
    ['was squashed', ['--squash']],
    ['was merged', ['--no-ff']],
    ['was fast-forwarded', ['--ff-only']],
  ])('starts at the base that a person last merged into it, when it %s', async (_, flags) => {
    const { run, commit, mirror } = checkout();
    commit('start');
    run('switch', '--create', 'work');
    const sha = commit('by-drover');
    run('switch', 'main');
    const base = commit('meanwhile');
    run('switch', 'work');
    const merge = run('merge', '--no-edit', 'main');
    const head = flags[0] === '--ff-only' ? merge : commit('by-a-person');
    run('switch', 'main');
    if (flags.length > 0) run('merge', '--no-edit', ...flags, 'work');
    commit('later');
    const pushed = { sha, base: 'main', summaries: [{ sha }] };
    expect(await fetchWork(mirror, pushed, { headSha: head })).toEqual({ base, head });
  });
});

it('reads a range as git does, and lists it without merges', async () => {
  const { dir, run, commit, mirror } = checkout();
  const [first, second] = [commit('first'), commit('second')];
  run('tag', '--annotate', '--message', 'One', 'v1');
  run('switch', '--create', 'topic/a');
  const third = commit('third');
  run('switch', 'main');
  run('merge', '--no-ff', '--no-edit', 'topic/a');
  async function listed(range) {
    const { tip, since } = await fetchRange(mirror, { url: dir, base: null }, range);
    const commits = [];
    for await (const each of mirror.history(tip, since)) commits.push(each);
    return commits;
  }
  expect(await listed('v1..')).toEqual([{ id: third, parent: second, message: 'third\n' }]);
  expect(await listed('HEAD~2')).toEqual([{ id: first, parent: null, message: 'first\n' }]);
  expect(await listed(`${first.slice(0, 7)}..topic/a^`)).toMatchObject([{ id: second }]);
  for (const range of ['v2..main', 'HEAD~9..', 'a...b', '--all']) {
    await expect(listed(range)).rejects.toMatchObject({ fix: expect.stringContaining('SINCE..TIP') });
  }
});

describe("a suite's folder", () => {
  const file = (path, content = '', mode = '100644') => ({ path, mode, content: Buffer.from(content) });
  const caseWith = (hidden, url = '/app') => ({
    origin: 'A test.',
    url,
    keys: { checks: ['! grep "a: b" #1\n---\n'] },
    instruction: '---\nDo it.',
    change: { base: '1'.repeat(40), hidden, solution: Buffer.from('patch') },
  });

  it('gives back what was written, replaces nothing, and knows a case that was renamed', async () => {
    const dir = scratchDir();
    const suite = new SuiteFolder(join(dir, 'evals'));
    const made = caseWith([file('t/link', 'run', '120000'), file('t/run', [0, 255], '100755')], dir);
    await suite.withDraft('one', made, async ({ evalCase, keepAs }) => {
      expect(evalCase).toMatchObject({
        instruction: made.instruction,
        hidden: made.change.hidden,
        start: { url: dir },
      });
      expect(evalCase.checks[0].run).toBe(made.keys.checks[0].trim());
      expect(await suite.twinOf(made.change)).toBeNull();
      expect(await keepAs('renamed')).toBe(true);
    });
    expect(await suite.withDraft('one', made, ({ keepAs }) => keepAs('renamed'))).toBe(false);
    expect([readdirSync(join(dir, 'evals')), await suite.twinOf(made.change)]).toEqual([['renamed'], 'renamed']);
  });

  it("writes no repository's file outside the case", async () => {
    const dir = scratchDir();
    const suite = new SuiteFolder(join(dir, 'evals'));
    const trees = [[file('../../../out')], [file('t', dir, '120000'), file('t/out')], [file('t', dir, '120000')]];
    for (const hidden of trees) {
      expect(await suite.withDraft('one', caseWith(hidden), async () => 'used')).toMatchObject({
        reason: 'unusable_files',
      });
    }
    expect([existsSync(join(dir, 'out')), readdirSync(join(dir, 'evals'))]).toEqual([false, []]);
  });
});
