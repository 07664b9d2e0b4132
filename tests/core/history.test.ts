import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { failed } from '../../core/run/outcome.ts';
import { historyOf } from '../../core/task/history.ts';
import { histories, play } from './support/events.ts';
import { BOT, STRANGER, seeded } from './support/fixtures.ts';
import { FAILURE, inReview, QUESTION, queued, running, waiting } from './support/scene.ts';
import { REPORT } from './support/simulation.ts';

const UNTOUCHED = { rewritten: 0, changed: 0 };
const review = (scene, body, fields) =>
  scene.after(({ forge }) => forge.say(body, { verdict: 'request_changes', ...fields }));
const signsOf = ({ task }) => task.history.signs.map(({ kind, subject }) => `${kind}: ${subject}`);

describe('an attempt', () => {
  it('runs from ready, through a question, to review and a merge', async () => {
    const scene = await waiting(QUESTION);
    const [{ readyAt }] = scene.task.history.attempts;
    await scene.pass(60_000);
    await scene.say('@drover model small\n\nThe first.');
    const deliveredAt = scene.now;
    await scene.finish();
    await scene.move('Merging');
    expect(scene.task.history).toMatchObject({
      setbacks: [],
      attempts: [
        {
          result: 'merged',
          repoUrl: '/srv/app.git',
          model: 'small-1',
          workflowHash: scene.workflow.hash,
          readyAt,
          reviewAt: deliveredAt,
          rounds: { review: 0, repair: 0 },
          lines: UNTOUCHED,
        },
      ],
    });
  });

  it('counts changes for people apart from repairs, and an answer as neither', async () => {
    const scene = await inReview();
    await (await review(scene, 'Rename it.')).finish();
    await (await scene.after(({ forge }) => forge.failCi())).finish();
    await (await scene.say('@drover why is it so?')).finish({ kind: 'unchanged', report: REPORT });
    await scene.say('@drover model small');
    await (await review(scene, 'Again.')).finish();
    expect(scene.task.history.attempts).toMatchObject([{ model: 'large-1', rounds: { review: 2, repair: 1 } }]);
  });

  it('notes where people had the branch, between rounds and at the end', async () => {
    const scene = await inReview();
    const heads = [scene.forge.head];
    const push = async () => {
      await (await scene.after(({ forge }) => forge.push())).finish();
      heads.push(scene.forge.head);
    };
    await push();
    await (await review(scene, 'More.')).finish();
    heads.push(scene.forge.head);
    await push();
    await scene.after(({ forge }) => forge.change({ state: 'merged' }));
    const edits = [0, 2].map((index) => ({ from: heads[index], to: heads[index + 1] }));
    expect(scene.task.history.attempts).toMatchObject([{ result: 'merged', edits, lines: null }]);
  });

  it('does not blame people for lacking a round that missed the merge', async () => {
    const scene = await review(await inReview(), 'More.');
    scene.work();
    scene.forge.change({ state: 'merged' });
    await scene.finish();
    expect(scene.task.history.attempts).toMatchObject([{ result: 'merged', edits: [], lines: UNTOUCHED }]);
  });

  it('is one for each pull request, and goes on if that is reopened or a stop is taken back', async () => {
    const scene = await running();
    const results = () => scene.task.history.attempts.map(({ result }) => result);
    await scene.move('Backlog');
    expect(results()).toEqual(['abandoned']);
    await (await scene.move('Ready')).finish();
    await scene.after(({ forge }) => forge.change({ state: 'closed' }));
    await scene.after(({ forge }) => forge.reopen());
    expect(scene.task.history.attempts).toMatchObject([{ result: 'open', endedAt: null }]);
    await scene.after(({ forge }) => forge.change({ state: 'closed' }));
    scene.store.usage = { inputTokens: 10, outputTokens: 1, usd: 2 };
    await (await scene.say('Try another way.')).finish();
    await scene.move('Merging');
    await scene.move('Ready');
    expect(results()).toEqual(['closed', 'merged', 'working']);
    expect(scene.task.history.attempts.map(({ usageBefore }) => usageBefore.usd)).toEqual([0, 2, 2]);
  });

  it('goes on from a task that was stored with no history', async () => {
    const scene = await inReview();
    await (await review(scene, 'Rename it.')).finish();
    delete scene.task.history;
    await (await review(scene, 'Again.')).finish();
    await scene.move('Merging');
    expect(scene.task.history).toMatchObject({
      runsBefore: 2,
      attempts: [{ result: 'merged', readyAt: null, rounds: { review: 2, repair: 0 }, lines: UNTOUCHED }],
    });
  });
});

it('notes each setback once, with what the run was made with, even if the task goes straight on', async () => {
  const scene = await running();
  scene.board.comment('Try the mirror.');
  scene.endRun(FAILURE);
  await scene.pass();
  expect(scene.task.state.phase).toBe('queued');
  await scene.overspend({ usd: 10, tokens: 1 }, { usd: 1, tokens: 1 });
  expect(scene.task.history.setbacks).toMatchObject([
    { cause: 'clone_failed', model: 'large-1' },
    { cause: 'budget', model: 'large-1' },
  ]);
  const refused = await queued({ repos: [{ url: '/srv/app.git', labels: ['app'] }] });
  expect(refused.task.history.setbacks).toMatchObject([{ cause: 'bad_settings', model: null, repoUrl: null }]);
});

it('agrees with what happened, over any order, repeat, delay and loss of events', () => {
  const property = fc.asyncProperty(histories(), async (events) => {
    const scene = await inReview();
    const ends = new Map();
    scene.onDecision = (_, { task }) => task.work?.pull && ends.set(task.work.pull.number, task.work.pull.state);
    ends.set(1, 'open');
    await play(scene, events);
    const { attempts, setbacks } = historyOf(scene.task);
    const withPull = attempts.filter(({ pull }) => pull);
    expect(withPull.map(({ pull }) => pull.number)).toEqual([...ends.keys()]);
    const merges = scene.task.merges + (scene.task.work?.pull?.state === 'merged' ? 1 : 0);
    expect(withPull.filter(({ result }) => result === 'merged')).toHaveLength(merges);
    const failures = scene.store.runs.filter(({ spec, outcome }) => outcome === FAILURE && spec.purpose !== 'verify');
    expect(setbacks.filter(({ cause }) => cause === 'clone_failed')).toHaveLength(failures.length);
  });
  return fc.assert(property, seeded(60));
});

describe('signs', () => {
  it('are the requests of allowed people in review, until they edit them away', async () => {
    const scene = await (await (await running()).say('Add a test for the parser.')).finish();
    const comments = [{ thread: 't', path: 'a.ts', line: 1, hunk: '', body: 'Unused import. Please fix.' }];
    await review(scene, 'Thanks! Update the changelog.', { comments });
    await scene.say('Never use `moment`.');
    for (const author of [STRANGER, BOT]) await review(scene, 'Remove the debug output.', { author });
    expect(signsOf(scene)).toEqual([
      'feedback: Update the changelog.',
      'feedback: Unused import.',
      'feedback: Never use `moment`.',
    ]);
    await scene.after(({ forge }) => Object.assign(forge.feedback[0], { body: 'Sorry, wrong tab.', comments: [] }));
    expect(signsOf(scene)).toEqual(['feedback: Never use `moment`.']);
  });

  it('are public hosts, failed checks and limits, and never trouble with the infrastructure', async () => {
    const scene = await running();
    const refusedHosts = ['cdn.example.com', '192.0.2.1', 'db:5432', 'wiki.corp.internal', 'cdn.example.com:8443'];
    Object.assign(scene.store.liveRuns[0].progress, { refusedHosts, failedChecks: ['npm ci', 'npm test'] });
    await scene.finish(failed('step_limit', 'Too many.', 'Retry.'));
    for (const code of ['clone_failed', 'sandbox_failed', 'model_failed', 'push_failed']) {
      await (await scene.say('@drover retry')).finish(failed(code, 'It is down.', 'Wait.'));
    }
    expect(signsOf(scene)).toEqual([
      'host: cdn.example.com',
      'host: cdn.example.com:8443',
      'check: npm test',
      'effort: step_limit',
    ]);
  });

  it("are CI jobs that fail on Drover's own commit, and not on the base", async () => {
    const scene = await inReview();
    const job = (name, failsOnBase = false) => ({ name, step: null, url: null, log: '', failsOnBase });
    const failures = [job('test (20)'), job('test (22)'), job('deploy', true)];
    await (await scene.after(({ forge }) => forge.change({ failures }))).finish();
    await scene.after(({ forge }) => forge.push() && forge.failCi());
    expect(signsOf(scene)).toEqual(['ci: test']);
  });
});
