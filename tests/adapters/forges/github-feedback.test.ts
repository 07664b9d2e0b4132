import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Outage } from '../../../core/errors.ts';
import { withPullRequest } from './github-world.ts';

const onLine = (line) => ({ path: 'list.txt', line, body: `About line ${line}` });
const FIVE_COMMENTS = [1, 2, 3, 4, 5].map(onLine);

/** With the clock stopped, times cannot be what tells events apart. */
function stopClock() {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  return (ms) => vi.setSystemTime(Date.now() + ms);
}

async function withThread() {
  const world = await withPullRequest();
  world.github.review(1, { comments: [onLine(2)] });
  const [{ comments }] = await world.forge.feedback(1);
  return { ...world, thread: comments[0].thread };
}

describe('feedback', () => {
  it.each(['reviewer', 'owner'])('draft-review: shows nothing of a draft by %s, then all five', async (by) => {
    stopClock();
    const { forge, github, current } = await withPullRequest();
    const id = github.review(1, { by, pending: true, comments: FIVE_COMMENTS });
    const { feedbackRevision } = await current();
    expect(await forge.feedback(1)).toEqual([]);

    github.submitReview(id, 'comment');
    expect((await current()).feedbackRevision).not.toBe(feedbackRevision);
    expect(await forge.feedback(1)).toMatchObject([{ kind: 'review', verdict: 'comment', comments: FIVE_COMMENTS }]);
  });

  it('changes the revision for every new thing, even within one second', async () => {
    stopClock();
    const { github, current, thread } = await withThread();
    const draft = github.review(1, { by: 'owner', pending: true, body: 'Only words' });
    const revisions = new Set([(await current()).feedbackRevision]);
    for (const act of [
      () => github.comment(1, 'Hello'),
      () => github.review(1, { verdict: 'approve' }),
      () => github.review(1, { comments: [{ replyTo: Number(thread), body: 'Also' }] }),
      () => github.submitReview(draft, 'comment'),
    ]) {
      act();
      revisions.add((await current()).feedbackRevision);
    }
    expect(revisions.size).toBe(5);
  });

  it.each(['pulls/list-reviews', 'pulls/list-review-comments', 'issues/list-comments'])(
    'gives all or nothing of a review that is submitted just before %s',
    async (operation) => {
      const { forge, github } = await withPullRequest();
      const id = github.review(1, { pending: true, comments: FIVE_COMMENTS });
      github.beforeNext(operation, () => github.submitReview(id, 'request_changes'));
      const seen = [...(await forge.feedback(1)), ...(await forge.feedback(1))];
      expect(new Set(seen.map((review) => review.comments.length))).toEqual(new Set([5]));
    },
  );

  it('does not take a list that broke off for an empty one', async () => {
    const { forge, github } = await withPullRequest();
    github.review(1, { verdict: 'request_changes', comments: FIVE_COMMENTS });
    github.cutNextReply('pulls/list-review-comments');
    await expect(forge.feedback(1)).rejects.toBeInstanceOf(Outage);
  });

  it('reads every page, even when a deletion shifts them', async () => {
    const { forge, github, thread } = await withThread();
    const comments = Array.from({ length: 130 }, (_, index) => ({ ...onLine(1), body: `Point ${index}` }));
    github.review(1, { comments });
    for (const { body } of comments) github.comment(1, body);
    github.beforeNext('pulls/list-review-comments', () => {});
    github.beforeNext('pulls/list-review-comments', () => github.deleteComment(1, Number(thread)));

    const feedback = await forge.feedback(1);
    expect(feedback.filter(({ kind }) => kind === 'comment')).toHaveLength(130);
    expect(feedback.findLast(({ kind }) => kind === 'review').comments).toMatchObject(comments);
  });

  it('orders by when things were said, and leaves out what was dismissed', async () => {
    const advance = stopClock();
    const { forge, github } = await withPullRequest();
    const draft = github.review(1, { pending: true, body: 'third' });
    github.dismissReview(github.review(1, { verdict: 'request_changes', comments: [onLine(1)] }));
    github.review(1, { body: 'first' });
    advance(1000);
    github.comment(1, 'second');
    advance(1000);
    github.submitReview(draft, 'approve');
    expect((await forge.feedback(1)).map(({ body }) => body)).toEqual(['first', 'second', 'third']);
  });

  it("gives a person's answer to Drover with the thread that it is in", async () => {
    const { forge, github, thread } = await withThread();
    await forge.ensureReply(1, { key: 'a', thread, body: 'Done.' });
    github.review(1, { by: 'owner', comments: [{ replyTo: Number(thread), body: 'Not quite.' }] });
    expect((await forge.feedback(1)).map(({ comments }) => comments)).toMatchObject([
      [{ thread, body: 'About line 2', hunk: expect.stringMatching(/^@@.*\n\+one\n\+two$/) }],
      [{ thread, body: 'Not quite.', path: 'list.txt', line: 2 }],
    ]);
  });

  it("hears the token's owner, a quotation of Drover and a copy of its marker", async () => {
    const { forge, github, calls } = await withPullRequest();
    await forge.ensureReply(1, { key: 'a --> b', thread: null, body: 'Done.' });
    const posted = calls('issues/create-comment')[0].body.body;
    const quotation = `${posted.replace(/^/gm, '> ')}\n\nAre you sure?`;
    github.comment(1, 'Mine', { by: 'owner' });
    github.comment(1, quotation, { by: 'owner' });
    github.comment(1, posted, { by: 'stranger' });
    expect((await forge.feedback(1)).map(({ body }) => body)).toEqual(['Mine', quotation, posted]);
  });

  it('tells members from outsiders and bots, and asks again after a few minutes', async () => {
    const advance = stopClock();
    const { forge, github, calls } = await withPullRequest();
    for (const by of ['reviewer', 'owner', 'stranger', 'ci[bot]', 'renamed', null]) github.comment(1, 'Hi', { by });
    const authors = async () => (await forge.feedback(1)).map(({ author }) => [author.standing, ...author.handles]);
    expect(await authors()).toEqual([
      ['member', 'reviewer'],
      ['member', 'owner'],
      ['outsider', 'stranger'],
      ['bot', 'ci[bot]'],
      ['outsider', 'renamed'],
      ['outsider'],
    ]);
    await authors();
    expect(calls('repos/get-collaborator-permission-level')).toHaveLength(4);

    github.setPermission('reviewer', 'read');
    advance(10 * 60_000);
    expect((await authors())[0]).toEqual(['outsider', 'reviewer']);
  });
});

describe.each([
  ['a thread', true, 'pulls/create-reply-for-review-comment'],
  ['the conversation', false, 'issues/create-comment'],
])('replying in %s', (_, isInline, operation) => {
  async function withReply() {
    const world = await withThread();
    const reply = (body) => world.forge.ensureReply(1, { key: 'a', thread: isInline ? world.thread : null, body });
    function posted() {
      const [{ comments, threads }] = world.github.pulls();
      return (isInline ? threads[0].comments.slice(1) : comments).map(({ body }) => body);
    }
    return { ...world, reply, posted };
  }

  it('posts once when the answer is lost', async () => {
    const { github, reply, posted, calls } = await withReply();
    github.dropNextReply(operation);
    await expect(reply('Done.')).rejects.toBeInstanceOf(Outage);
    await reply('Done.');
    expect(posted()).toEqual(['Done.']);
    expect(calls(operation)).toHaveLength(1);
  });

  it('keeps the earlier of two that raced', async () => {
    const { github, reply, posted } = await withReply();
    github.beforeNext(operation, () => reply('Earlier.'));
    await reply('Later.');
    expect(posted()).toEqual(['Earlier.']);
  });

  it('shortens what GitHub would refuse', async () => {
    const { reply, posted } = await withReply();
    await reply(`Start ${'x'.repeat(70_000)} end`);
    expect(posted()).toEqual([expect.stringMatching(/^Start x.*x end$/s)]);
  });
});

describe('a reply that cannot go in its thread', () => {
  it.each([
    ['the thread is gone', (github, thread) => github.deleteComment(1, Number(thread))],
    ["the token's owner is drafting a review", (github) => github.review(1, { by: 'owner', pending: true })],
  ])('goes in the conversation, once, when %s', async (_, obstruct) => {
    const { forge, github, thread } = await withThread();
    obstruct(github, thread);
    await forge.ensureReply(1, { key: 'a', thread, body: 'Done.' });
    await forge.ensureReply(1, { key: 'a', thread, body: 'Done.' });
    expect(github.pulls()[0].comments).toEqual([{ by: 'owner', body: 'Done.' }]);
  });
});
