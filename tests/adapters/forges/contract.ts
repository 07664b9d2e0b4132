import { describe, expect, it } from 'vitest';
import { Refusal } from '../../../core/errors.ts';
import { markSection } from '../../../core/pull-request.ts';
import { git } from '../../support/repository.ts';
import { until } from '../../support/until.ts';

const BRANCH = 'drover/eng-1';
const FILES = { 'greet.js': 'export function greet(name) {\n  return name;\n}\n' };
const CHANGE_REQUEST = {
  verdict: 'request_changes',
  body: 'Nearly.',
  comments: [
    { path: 'greet.js', line: 1, body: 'Name it hello.' },
    { path: 'greet.js', line: 2, body: 'Say hello first.' },
  ],
};

/** What Drover asks a forge to publish for `branch`. */
export function pullRequestContent(repository, { branch = BRANCH, section = 'Checks passed.', ...rest } = {}) {
  const body = `Before\n\n${markSection(section)}\n\nAfter`;
  return { branch, base: repository.base, title: 'Greet people', body, section, draft: false, ...rest };
}

/**
 * What every forge must do. `setUp` runs inside each test and gives:
 * - `forge`, on `repository`, which is a fresh `createRepository()`;
 * - `body(number)`, the pull request's body as people see it;
 * - `replies(number)`, Drover's replies as `{ thread, body }`, without anything that the forge hides in them;
 * - `review(number, { verdict, body, comments })`, which submits a review as a person who may steer.
 */
export function forgeContract(name, setUp) {
  async function withPullRequest({ files = FILES, ...options } = {}) {
    const world = await setUp();
    const headSha = world.repository.commit(BRANCH, files);
    const pull = await world.forge.ensurePullRequest(pullRequestContent(world.repository, options));
    const current = async () => (await world.forge.watch([pull.number]))[0];
    return { ...world, headSha, pull, number: pull.number, current };
  }

  /** A forge may need a moment to work out whether a pull request can merge, so the request is repeated. */
  const merge = (forge, number, headSha) =>
    until(async () => (await forge.ensureMerged(number, headSha)).kind === 'merged', 20_000);

  describe(`${name} keeps the forge contract`, () => {
    it('connects', async () => {
      const { forge } = await setUp();
      await expect(forge.connect()).resolves.toBeUndefined();
    });

    it('opens a pull request for a branch', async () => {
      const { pull, repository, headSha, body, current } = await withPullRequest();
      expect(pull).toEqual({
        number: expect.any(Number),
        url: expect.stringContaining(String(pull.number)),
        state: 'open',
        headSha,
        baseSha: repository.head(repository.base),
        conflicted: false,
        failingChecks: [],
        feedbackRevision: expect.any(String),
      });
      expect(await body(pull.number)).toBe(pullRequestContent(repository).body);
      expect(await current()).toEqual(pull);
    });

    it('refuses a branch that does not exist', async () => {
      const { forge, repository } = await setUp();
      await expect(forge.ensurePullRequest(pullRequestContent(repository))).rejects.toBeInstanceOf(Refusal);
    });

    it('replaces only its own section when the pull request is open already', async () => {
      const { forge, repository, number, body } = await withPullRequest();
      const headSha = repository.commit(BRANCH, { 'more.js': '1\n' });
      const update = pullRequestContent(repository, { section: 'Costs $1 & more.', body: 'Not used' });
      expect(await forge.ensurePullRequest(update)).toMatchObject({ number, headSha });
      expect(await body(number)).toBe(`Before\n\n${markSection('Costs $1 & more.')}\n\nAfter`);
    });

    it('gives each branch its own pull request', async () => {
      const { forge, repository, number } = await withPullRequest();
      repository.commit(`${BRANCH}0`, { 'other.js': '1\n' });
      const other = await forge.ensurePullRequest(pullRequestContent(repository, { branch: `${BRANCH}0` }));
      expect(other.number).not.toBe(number);
    });

    it('opens a new pull request when the last one was closed', async () => {
      const { forge, repository, number, current } = await withPullRequest();
      await forge.ensureClosed(number);
      const next = await forge.ensurePullRequest(pullRequestContent(repository));
      expect(next.number).not.toBe(number);
      expect([(await current()).state, next.state]).toEqual(['closed', 'open']);
    });

    it('replaces the section of a closed pull request', async () => {
      const { forge, number, body } = await withPullRequest();
      await forge.ensureClosed(number);
      await forge.ensureSection(number, 'Canceled.');
      expect(await body(number)).toBe(`Before\n\n${markSection('Canceled.')}\n\nAfter`);
    });

    it('leaves out of a watch the pull requests that do not exist', async () => {
      const { forge, number } = await withPullRequest();
      expect((await forge.watch([9999, number])).map((pull) => pull.number)).toEqual([number]);
      expect(await forge.watch([])).toEqual([]);
    });

    it('notices new commits on the branch and on the base', async () => {
      const { repository, current } = await withPullRequest();
      const headSha = repository.commit(BRANCH, { 'more.js': '1\n' });
      const baseSha = repository.commit(repository.base, { 'other.js': '2\n' });
      expect(await current()).toMatchObject({ headSha, baseSha, conflicted: false });
    });

    it('notices a conflict, will not merge it, and notices when it is gone', async () => {
      const { forge, repository, number, headSha, current } = await withPullRequest();
      repository.commit(repository.base, { 'greet.js': 'something else\n' });
      await until(async () => (await current()).conflicted, 20_000);
      expect(await forge.ensureMerged(number, headSha)).toEqual({
        kind: 'blocked',
        why: expect.stringMatching(/conflict/i),
      });

      repository.commit(BRANCH, { 'greet.js': 'something else\n' });
      expect((await current()).conflicted).toBe(false);
    });

    it('returns reviews whole and oldest first, and says when there are new ones', async () => {
      const { forge, number, review, current } = await withPullRequest();
      const revisions = [(await current()).feedbackRevision];
      expect(await forge.feedback(number)).toEqual([]);

      await review(number, CHANGE_REQUEST);
      revisions.push((await current()).feedbackRevision);
      await review(number, { verdict: 'approve', body: '', comments: [] });
      revisions.push((await current()).feedbackRevision);

      const feedback = await forge.feedback(number);
      expect(feedback).toMatchObject([
        { kind: 'review', ...CHANGE_REQUEST, author: { standing: expect.stringMatching(/^(member|operator)$/) } },
        { kind: 'review', verdict: 'approve', body: '', comments: [] },
      ]);
      expect(feedback[0].comments[1].hunk).toContain('return name;');
      expect(feedback[0].comments[0].thread).not.toBe(feedback[0].comments[1].thread);
      expect(feedback[0].id).not.toBe(feedback[1].id);
      expect(await forge.feedback(number)).toEqual(feedback);
      expect(new Set(revisions).size).toBe(3);
      expect((await current()).feedbackRevision).toBe(revisions[2]);
    });

    it('replies once for each key, and never reads its replies back', async () => {
      const { forge, number, review, replies } = await withPullRequest();
      await review(number, CHANGE_REQUEST);
      const before = await forge.feedback(number);
      const { thread } = before[0].comments[1];

      for (let attempt = 0; attempt < 2; attempt++) {
        await forge.ensureReply(number, { key: 'run-1:inline', thread, body: 'Done.' });
        await forge.ensureReply(number, { key: 'run-1', thread: null, body: 'All done.' });
        await forge.ensureReply(number, { key: 'run-2', thread: null, body: 'All done.' });
      }

      const posted = await replies(number);
      expect(posted.filter((reply) => reply.thread !== null)).toEqual([{ thread, body: 'Done.' }]);
      expect(posted.filter((reply) => reply.thread === null).map(({ body }) => body)).toEqual([
        'All done.',
        'All done.',
      ]);
      expect(await forge.feedback(number)).toEqual(before);
    });

    it('passes over reviewers that it cannot ask', async () => {
      const { forge, number } = await withPullRequest();
      await expect(forge.ensureReviewRequested(number, ['nobody-at-all'])).resolves.toBeUndefined();
      await expect(forge.ensureReviewRequested(number, [])).resolves.toBeUndefined();
    });

    it('merges once, keeping what the base gained meanwhile', async () => {
      const { forge, repository, number, headSha, current } = await withPullRequest();
      const gained = repository.commit(repository.base, { 'other.js': '2\n' });
      await merge(forge, number, headSha);

      const merged = repository.head(repository.base);
      expect(repository.files(repository.base)).toEqual(expect.arrayContaining(['greet.js', 'other.js']));
      expect(git(repository.path, 'merge-base', gained, merged)).toBe(gained);
      expect(await current()).toMatchObject({ state: 'merged', headSha, conflicted: false });

      expect(await forge.ensureMerged(number, headSha)).toEqual({ kind: 'merged' });
      await forge.ensureClosed(number);
      expect((await current()).state).toBe('merged');
      expect(repository.head(repository.base)).toBe(merged);
    });

    it('merges a draft, since a person asked for it', async () => {
      const { forge, repository, number, headSha } = await withPullRequest({ draft: true });
      await merge(forge, number, headSha);
      expect(repository.files(repository.base)).toContain('greet.js');
    });

    it('will not merge a head that nobody asked for', async () => {
      const { forge, repository, number, headSha } = await withPullRequest();
      repository.commit(BRANCH, { 'surprise.js': '1\n' });
      expect(await forge.ensureMerged(number, headSha)).toEqual({ kind: 'head_moved' });
      expect(repository.files(repository.base)).not.toContain('greet.js');
    });

    it('closes a pull request, and will not merge it afterwards', async () => {
      const { forge, repository, number, headSha, current } = await withPullRequest();
      await forge.ensureClosed(number);
      await forge.ensureClosed(number);
      expect((await current()).state).toBe('closed');
      expect(await forge.ensureMerged(number, headSha)).toEqual({
        kind: 'blocked',
        why: expect.stringMatching(/closed/i),
      });
      expect(repository.files(repository.base)).not.toContain('greet.js');
    });
  });
}
