import { describe, expect, it } from 'vitest';
import { ADA, BOB } from './support/fixtures.ts';
import { inReview, merging, running } from './support/scene.ts';
import { REPORT } from './support/simulation.ts';

const SLOT = 'queued: slot';
const saying = (words) => expect.stringContaining(words);

describe('in review', () => {
  it('quiet-review: nothing is due, and nothing runs', async () => {
    const scene = await inReview();
    await scene.pass(86_400_000);
    expect(scene).toMatchObject({ standing: 'review', specs: { length: 1 }, store: { dueAt: null } });
  });

  it.each([
    ['Rename it.', 'request_changes', SLOT],
    ['', 'comment', SLOT],
    ['Lovely.', 'approve', 'review'],
    ['Lovely, but @drover fix the typo.', 'approve', SLOT],
    ['Hm.', undefined, 'review'],
    ['@drover fix the typo.', undefined, SLOT],
    ['@drover stop', undefined, 'stopped: command'],
  ])('%j with the verdict %s leads to %s', async (body, verdict, standing) => {
    expect((await (await inReview()).after(({ forge }) => forge.say(body, { verdict }))).standing).toBe(standing);
  });

  it('a review is one round, after which each thread is answered and the reviewer asked again', async () => {
    const comments = ['t1', 't2'].map((thread) => ({ thread, path: 'a.ts', line: 3, hunk: '+var a', body: 'No var.' }));
    const scene = await inReview();
    await scene.after(({ forge }) => forge.say('', { verdict: 'request_changes', author: BOB, comments }));
    await scene.finish(undefined, { ...REPORT, replies: [{ thread: 't1', body: 'It is a const.' }] });
    expect(scene.told).toMatch(/a\.ts:3 \(thread t1\).*\+var a.*No var\..*thread t2/s);
    expect(scene.specs.map(({ publishedSha }) => publishedSha)).toEqual([null, '1ffffff']);
    expect([...scene.forge.replies.values()]).toEqual([
      { thread: 't1', body: 'It is a const.\n\nPushed as 2ffffff.' },
      { thread: 't2', body: 'It works now.\n\nPushed as 2ffffff.' },
    ]);
    expect(scene.forge).toMatchObject({ reviewers: ['bob'], section: saying('checks on 2ffffff') });
  });

  it('cap: red CI gets its rounds and one notice, and a person allows more', async () => {
    const scene = await inReview({ budget: { rounds: 3 } });
    for (let polls = 0; polls < 20; polls++) await (await scene.after(({ forge }) => forge.failCi())).finish();
    expect(scene).toMatchObject({ standing: 'waiting: round_limit', specs: { length: 4 } });
    expect(scene.notices).toEqual([saying('Ready for review'), saying('its 3 rounds')]);
    await (await scene.say('@drover retry')).finish();
    expect((await scene.after(({ forge }) => forge.failCi())).standing).toBe(SLOT);
  });

  it('red-base: it is said once, and starts no round', async () => {
    const scene = await inReview();
    for (const _ of [1, 2]) await (await scene.after(({ forge }) => forge.push() && forge.failCi(true))).finish();
    expect(scene.notices.slice(1)).toEqual([saying('fails on the base branch too')]);
    expect(scene.specs.map(({ purpose }) => purpose)).toEqual(['work', 'verify', 'verify']);
  });

  it("a person's push is not verified until the checks have run on it", async () => {
    const scene = await (await inReview()).after(({ forge }) => forge.push());
    expect(scene.forge.section).toContain('**Not verified.** The checks have not run on 2ffffff.');
    const checks = [{ command: 'npm test', result: 'failed', ms: 1 }];
    await scene.finish({ kind: 'verified', evidence: { sha: '2ffffff', checks } });
    expect(scene.forge.section).toContain('**The checks fail.**');
    expect(scene.notices.at(-1)).toContain('The checks fail on 2ffffff');
  });

  it("old news of the pull request is not taken for a person's push while the forge cannot be read", async () => {
    const scene = await inReview();
    scene.pollForge = () => () => {};
    for (const _ of [1, 2]) await (await scene.say('@drover do some more')).finish();
    await scene.pass(300_000);
    expect(scene).toMatchObject({ standing: 'review', status: saying('checks passed at 3ffffff') });
  });

  it('a refused pull request is tried again without the agent', async () => {
    const scene = await running();
    scene.endRun();
    await scene.reconcile('refused');
    expect((await scene.after(() => {})).standing).toBe('waiting: pull_request_failed');
    expect(await scene.say('@drover retry')).toMatchObject({ standing: 'review', specs: { length: 1 } });
  });
});

describe('a closed pull request', () => {
  const closed = async () => (await inReview()).after(({ forge }) => forge.change({ state: 'closed' }));

  it('makes the task wait until it is reopened', async () => {
    const scene = await closed();
    expect(scene).toMatchObject({ standing: 'waiting: pull_request_closed', column: 'Needs Input' });
    expect(await scene.after(({ forge }) => forge.reopen())).toMatchObject({ standing: 'review', column: 'In Review' });
  });

  it('is followed by a new one after a comment', async () => {
    const scene = await (await (await closed()).say('Try it another way.')).finish();
    expect(scene.notices.at(-1)).toContain('**Ready for review:** https://forge.example/pull/2');
  });

  it('is what cancelling the issue leads to, with no notice', async () => {
    const scene = await (await inReview()).move('Canceled');
    expect(scene).toMatchObject({ standing: 'canceled', forge: { pull: { state: 'closed' } }, notices: { length: 1 } });
  });
});

describe('merging', () => {
  it.each([0, -600_000, 600_000])(
    "with the board's clock %d ms ahead, only the head at the move is merged",
    async (skew) => {
      const scene = await inReview({}, skew);
      scene.board.move('Merging', ADA);
      scene.now += 1_000;
      scene.forge.push();
      scene.pollForge()();
      scene.decide();
      await scene.pass();
      expect(scene).toMatchObject({ column: 'In Review', forge: { mergeRequests: [] } });
      expect(scene.notices.at(-1)).toContain('The branch has changed');
      await scene.move('Merging');
      expect(scene).toMatchObject({ column: 'Done', forge: { mergeRequests: [{ headSha: '2ffffff' }] } });
    },
  );

  it('a pull request that was opened after the move is not merged', async () => {
    const scene = await running();
    scene.board.move('Merging', ADA);
    scene.now += 1_000;
    scene.endRun();
    await scene.reconcile();
    await scene.pass();
    expect(scene).toMatchObject({ standing: 'review', forge: { mergeRequests: [] } });
  });

  it('says once what blocks it, and merges when that clears', async () => {
    const scene = await merging();
    await scene.pass(600_000);
    expect(scene.notices.slice(1)).toEqual([saying('It needs a review.')]);
    scene.forge.verdict = { kind: 'merged' };
    await scene.pass(60_000);
    expect(scene.column).toBe('Done');
  });

  it.each([
    ['a move back', ({ board }) => board.move('In Review', ADA), 'review'],
    ['a push', ({ forge }) => forge.push(), 'review: verifying'],
    ['a conflict', ({ forge }) => forge.change({ conflicted: true }), SLOT],
  ])('is called off by %s', async (_, action, standing) => {
    const scene = await (await merging()).after(action);
    scene.forge.verdict = { kind: 'merged' };
    await scene.pass(600_000);
    expect(scene).toMatchObject({ standing, forge: { pull: { state: 'open' } } });
  });

  it('goes back to review when the merge queue turns it out', async () => {
    const scene = await inReview();
    scene.forge.verdict = { kind: 'queued' };
    expect((await scene.move('Merging')).status).toContain('take the pull request out of the queue');
    scene.forge.verdict = { kind: 'dequeued' };
    await scene.pass(60_000);
    expect(scene.forge.mergeRequests.at(-1).wasQueued).toBe(true);
    expect(scene).toMatchObject({
      column: 'In Review',
      notices: [expect.anything(), saying('turned the pull request out')],
    });
  });

  it('stops a task that has no pull request', async () => {
    expect((await (await running()).move('Merging')).standing).toBe('stopped: nothing_to_merge');
  });

  it('merge-race: a merge in the middle of a round keeps the work, and more of it goes to a new branch', async () => {
    const scene = await (await inReview()).say('@drover use tabs');
    scene.store.hasKeptWork = true;
    await scene.after(({ forge }) => forge.change({ state: 'merged' }));
    expect(scene).toMatchObject({ column: 'Done', store: { liveRuns: [], hasKeptWork: true } });
    expect(scene.notices.at(-1)).toContain('The late work is kept');
    await scene.move('Ready');
    expect(scene.specs.at(-1)).toMatchObject({ branch: `${scene.specs[0].branch}-v2`, publishedSha: null });
  });
});
