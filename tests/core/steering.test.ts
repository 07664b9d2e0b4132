import { describe, expect, it } from 'vitest';
import { ADA, BOB, BOT } from './support/fixtures.ts';
import { APPROVAL, FAILURE, inReview, merging, QUESTION, queued, running, Scene, waiting } from './support/scene.ts';

const SLOT = 'queued: slot';
const STOPPED = 'stopped: command';
const PLAN_FIRST = { agent: { plan_approval: true } };

/** How to get there, then what `stop`, `retry`, `approve` or `deny`, `model` and plain words lead to. Null: no change. */
const PHASES = {
  queued: [queued, STOPPED, null, null, null, null],
  running: [running, STOPPED, null, null, SLOT, null],
  question: [() => waiting(QUESTION), STOPPED, SLOT, null, null, SLOT],
  plan: [() => waiting(undefined, PLAN_FIRST), STOPPED, SLOT, SLOT, null, SLOT],
  approval: [() => waiting(APPROVAL), STOPPED, SLOT, SLOT, null, SLOT],
  failure: [() => waiting(FAILURE), STOPPED, SLOT, null, SLOT, SLOT],
  review: [inReview, STOPPED, SLOT, null, null, null],
  merging: [merging, STOPPED, SLOT, null, null, null],
  stopped: [async () => (await running()).move('Backlog'), null, SLOT, null, null, null],
  done: [async () => (await inReview()).move('Merging'), null, SLOT, null, null, null],
  canceled: [async () => (await running()).move('Canceled'), null, SLOT, null, null, null],
};

describe.each(Object.entries(PHASES))('in %s', (_, [reach, stop, retry, verdict, model, words]) => {
  it('each command does its work, or is answered', async () => {
    for (const [body, standing, answer] of [
      ['@drover stop', stop, 'nothing to stop'],
      ['@drover retry', retry, 'nothing to retry'],
      ['@drover approve', verdict, 'Nothing is waiting for approval'],
      ['@drover deny', verdict, 'Nothing is waiting for approval'],
      ['@drover status', null, '**Next:**'],
      ['@drover dance', null, '`@drover budget 20`'],
      ['@drover model huge', null, 'It has `default`, `small`'],
      ['@drover model small', model, null],
      ['@drover budget 25', null, null],
      ['Use tabs.', words, null],
    ]) {
      const scene = await reach();
      const before = { standing: scene.standing, notices: scene.notices.length };
      await scene.say(body);
      expect(scene.standing, body).toBe(standing ?? before.standing);
      const answers = !standing && answer ? [expect.stringContaining(answer)] : [];
      expect(scene.notices.slice(before.notices), body).toEqual(answers);
    }
  });
});

describe('comments', () => {
  it('long-wait: a question holds no run, and its answer starts one in the same conversation', async () => {
    const scene = await waiting(QUESTION);
    await scene.pass(3 * 86_400_000);
    expect(scene).toMatchObject({ column: 'Needs Input', notices: [expect.stringContaining('> Which one?')] });
    expect(scene.notifications).toEqual([
      'ENG-1: Fix the login\nThe agent asked a question.\nhttps://board.example/ENG-1',
    ]);
    await scene.say('The first.');
    expect(scene.specs.map(({ earlierRuns }) => earlierRuns)).toEqual([[], [scene.specs[0].id]]);
    expect(scene.board.receipts).toEqual(['c0']);
  });

  it('stale-result: an earlier run that ends again, or a stopped one that ends late, changes nothing', async () => {
    const scene = await (await waiting(QUESTION)).say('The first.');
    await (await scene.say('@drover model small')).after(() => scene.work());
    for (const run of scene.store.runs.slice(0, 2)) run.outcome = FAILURE;
    await scene.after(() => scene.decide());
    expect(scene).toMatchObject({ standing: 'running: working', notices: [expect.stringContaining('question')] });
    expect(scene.specs.at(-1).agent.model).toBe('small');
  });

  it.each([
    ['a delivery', undefined],
    ['a question', QUESTION],
  ])('one that is too late for %s starts another run', async (_, outcome) => {
    const scene = await (await running()).say('Use tabs.');
    expect(await scene.finish(outcome)).toMatchObject({ standing: SLOT });
  });

  it('one that a merge cut off starts a round when the merge is called off', async () => {
    const scene = await (await merging()).say('@drover use tabs, please');
    await (await (await scene.move('In Review')).move('Merging')).move('In Review');
    expect(scene.standing).toBe(SLOT);
  });

  it('in review, a reply to Drover starts a round, and the answer goes to the issue', async () => {
    const scene = await (await inReview()).say('Why so?', { repliesToDrover: true });
    await scene.finish({ kind: 'unchanged', report: { summary: 'For speed.', replies: [] } });
    expect(scene.standing).toBe('review');
    expect(scene.notices.at(-1)).toBe('For speed.\n\nNothing was changed.');
  });

  it('an edit of the issue reaches the agent, even as the pull request is being written', async () => {
    const scene = await running();
    scene.endRun();
    await scene.after(({ board }) => board.edit({ description: 'It hangs.' }));
    expect(scene).toMatchObject({ standing: SLOT, told: expect.stringContaining('It hangs.') });
  });

  it('an edited comment reaches the agent, but is not obeyed again', async () => {
    const scene = await (await running()).say('Use tabs.');
    await scene.after(({ board }) => board.comments.splice(0, 1, { ...board.comments[0], body: 'No.\n@drover stop' }));
    expect(scene).toMatchObject({ standing: 'running: working', told: expect.stringMatching(/edited.*No\./s) });
  });

  it('the thread from before the start is context, of which only settings apply', async () => {
    const scene = new Scene();
    for (const body of ['Use tabs.', '@drover stop', '@drover budget 3']) scene.board.comment(body);
    await scene.move('Ready');
    expect(scene).toMatchObject({ standing: SLOT, notices: [], told: expect.stringContaining('Use tabs.') });
    expect(scene.specs[0].limits.issueUsd).toBe(3);
  });

  it('a stop and a move to ready in one poll count in the order that they were made', async () => {
    const [stopFirst, moveFirst] = [await running(), await running()];
    stopFirst.board.comment('@drover stop');
    expect((await stopFirst.move('Ready')).standing).toBe(SLOT);
    moveFirst.board.move('Ready', ADA);
    expect((await moveFirst.say('@drover stop')).standing).toBe(STOPPED);
  });

  it('ping-pong: the breaker ends an exchange, says so once, and still lets a stop through', async () => {
    const scene = await running();
    for (let answers = 0; answers < 20; answers++) await scene.say('@drover status');
    expect(scene.notices).toHaveLength(9);
    expect(scene.notices.at(-1)).toContain('Drover has stopped answering');
    expect((await scene.say('@drover stop')).standing).toBe(STOPPED);
    expect((await scene.say('@drover retry')).standing).toBe(STOPPED);
    await scene.pass(120_000);
    expect((await scene.say('@drover retry')).standing).toBe(SLOT);
  });
});

describe('approval', () => {
  it('a plan is revised by any reply, and only an approval lets the work begin', async () => {
    const scene = new Scene();
    scene.board.edit({ labels: ['Plan-First'] });
    await scene.move('Ready');
    for (const reply of ['Looks good!', '@drover deny', '@drover retry', '@drover approve']) {
      expect((await scene.finish()).standing).toBe('waiting: plan_approval');
      await scene.say(reply);
    }
    expect(scene.specs.map(({ purpose }) => purpose)).toEqual(['plan', 'plan', 'plan', 'plan', 'work']);
  });

  it('does not count if it was given before the request could be read', async () => {
    const scene = await running(PLAN_FIRST);
    scene.board.comment('@drover approve');
    expect((await scene.finish()).standing).toBe('waiting: plan_approval');
  });

  it.each([
    ['@drover approve', ['g1']],
    ['@drover deny', []],
    ['Sure, go ahead.', []],
  ])('%j grants %j', async (reply, grants) => {
    expect((await (await waiting(APPROVAL)).say(reply)).specs[1].grants).toEqual(grants);
  });
});

describe('permissions.people', () => {
  const ADA_AND_BOT = { permissions: { people: ['@Ada', 'bot'] } };

  it('decides whose comments count, bots included', async () => {
    const scene = await (await waiting(QUESTION, ADA_AND_BOT)).say('Delete it all.', { author: BOB });
    expect(scene).toMatchObject({ standing: 'waiting: question', told: '', board: { receipts: [] } });
    expect((await scene.say('The first.', { author: BOT })).standing).toBe(SLOT);
  });

  it.each([
    [BOB, 'Bob is not in'],
    [null, 'does not say who'],
  ])('a move by %j starts nothing', async (mover, why) => {
    const scene = await new Scene(ADA_AND_BOT).move('Ready', mover);
    expect(scene).toMatchObject({
      standing: 'stopped: not_allowed',
      specs: [],
      notices: [expect.stringContaining(why)],
    });
    expect((await scene.say('@drover retry')).standing).toBe(SLOT);
  });

  it('someone else cannot ask for a merge, but can call one off', async () => {
    const refused = await (await inReview(ADA_AND_BOT)).move('Merging', BOB);
    expect(refused).toMatchObject({ standing: 'review', column: 'In Review', forge: { mergeRequests: [] } });
    expect((await (await merging(ADA_AND_BOT)).move('Ready', BOB)).standing).toBe('review');
  });
});
