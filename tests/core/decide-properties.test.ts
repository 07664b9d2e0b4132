import { deepStrictEqual } from 'node:assert';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decide } from '../../core/task/decide.ts';
import { histories, play } from './support/events.ts';
import { ADA, seeded } from './support/fixtures.ts';
import { Scene } from './support/scene.ts';

const ROUNDS = 2;
const COMMANDING = ['Backlog', 'Ready', 'Merging', 'Done', 'Canceled'];
const WITHOUT_PEOPLE = [
  'automation',
  'heckle',
  'push',
  'trouble',
  'work',
  'end',
  'poll',
  'slowPoll',
  'latePoll',
  'reconcile',
  'catchUp',
  'delay',
];

const setUps = fc.record({
  skew: fc.constantFrom(0, -600_000, 600_000),
  from: fc.constantFrom('ready', 'review', 'review'),
  plan_approval: fc.constantFrom(false, false, false, true),
  forgeAllowsMerge: fc.boolean(),
});

/** `watch` is given the scene before anything happens in it, and may return a check for when it is at rest. */
function always(watch, events = histories()) {
  const property = fc.asyncProperty(
    setUps,
    events,
    async ({ skew, from, plan_approval, forgeAllowsMerge }, history) => {
      const scene = new Scene({ budget: { rounds: ROUNDS }, agent: { plan_approval } }, skew);
      if (!forgeAllowsMerge) scene.forge.verdict = { kind: 'blocked', why: 'It needs a review.' };
      const checkAtRest = watch(scene);
      await scene.move('Ready');
      if (from === 'review') await scene.finish();
      await play(scene, history);
      await checkAtRest?.();
    },
  );
  return fc.assert(property, seeded(150));
}

function marksIn(text, place) {
  return text.match(new RegExp(`${place}#\\d+\\.`, 'g')) ?? [];
}

function allowedMarks(remarks, place) {
  return remarks.filter(({ author }) => author === ADA).flatMap(({ body }) => marksIn(body, place));
}

/** Calls `before` ahead of each call of a method. */
function spyOn(object, method, before) {
  const original = object[method].bind(object);
  object[method] = (...args) => {
    before(...args);
    return original(...args);
  };
}

describe('over any order, repeat, delay and loss of events', () => {
  it("every allowed comment reaches the agent once and in order, and no one else's does", () =>
    always((scene) => () => {
      expect(marksIn(scene.told, 'issue')).toEqual(allowedMarks(scene.board.comments, 'issue'));
      // A pull request that is closed or merged is no longer read.
      const polled = scene.forge.feedback.filter(({ id }) => scene.store.wordings.has(id));
      expect(marksIn(scene.told, 'pull')).toEqual(allowedMarks(polled, 'pull'));
    }));

  it('a task never rests in review with a steering comment unread', () =>
    always((scene) => {
      const steering = [];
      scene.onDecision = ({ task: before, incoming }, { task }) => {
        const phases = [before?.state.phase, task.state.phase];
        const wasSteerable = phases.every((phase) => ['queued', 'running', 'waiting'].includes(phase));
        const isHeard = task.exchange.count < 8 && before?.exchange.count < 8;
        const hasStop = incoming.some(({ comment }) => comment?.body === '@drover stop');
        if (!isHeard || hasStop || before.card.position !== task.card.position) return;
        for (const { comment, feedback } of incoming) {
          const isRequest = comment?.body.startsWith('@drover use') || feedback?.verdict === 'request_changes';
          if (comment && (wasSteerable || (isRequest && phases[0] === 'review')))
            steering.push(...allowedMarks([comment], 'issue'));
          if (feedback && isRequest && phases[0] === 'review' && scene.store.pull.state === 'open')
            steering.push(...allowedMarks([feedback], 'pull'));
        }
      };
      return () => {
        const unread = steering.filter((mark) => scene.store.inbox.some(({ text }) => text.includes(mark)));
        if (scene.task.state.phase === 'review') expect(unread).toEqual([]);
      };
    }));

  it("a person's move is never overwritten before it is acted on, and a stop stands until they say otherwise", () =>
    always((scene) => {
      const { board } = scene;
      spyOn(board, 'ensureColumn', () => {
        const { to, by } = board.moves.at(-1);
        if (by === ADA && COMMANDING.includes(to)) {
          expect(scene.task.card.position).toBe(to === 'Backlog' ? 'unmapped' : to.toLowerCase());
        }
      });
      return () => {
        const { to } = board.moves.findLast(({ by }) => by === ADA);
        const wasRetried = board.comments.some(({ body }) => body === '@drover retry');
        if (wasRetried || !['Backlog', 'Done', 'Canceled'].includes(to)) return;
        expect(scene.column).toBe(to);
        expect(['stopped', 'done', 'canceled']).toContain(scene.task.state.phase);
      };
    }));

  it('each entry into ready is at most one start', () =>
    always(
      (scene) => {
        let starts = 0;
        scene.onDecision = ({ task: before }, { task }) => {
          const wasIdle = !['queued', 'running'].includes(before?.state.phase);
          if (wasIdle && task.state.phase === 'queued') starts++;
          expect(starts).toBeLessThanOrEqual(scene.board.moves.filter(({ to, by }) => to === 'Ready' && by).length);
          expect(scene.store.liveRuns.length).toBeLessThanOrEqual(1);
        };
      },
      histories([
        'move',
        'automation',
        'heckle',
        'block',
        'work',
        'end',
        'poll',
        'slowPoll',
        'latePoll',
        'reconcile',
        'catchUp',
        'delay',
      ]),
    ));

  it('rounds that no person asked for stay within budget.rounds', () =>
    always(
      (scene) => async () => {
        // However the history ended, CI now fails on every head.
        for (let round = 0; round <= ROUNDS; round++) await (await scene.after(({ forge }) => forge.failCi())).finish();
        expect(scene.specs.filter(({ purpose }) => purpose !== 'verify').length).toBeLessThanOrEqual(1 + ROUNDS);
      },
      histories(WITHOUT_PEOPLE),
    ));

  it('a merge is never asked for a head that came after a person moved the card', () =>
    always((scene) => {
      const { board, forge } = scene;
      const seen = [];
      spyOn(board, 'move', (column) => column === 'Merging' && seen.push(forge.pull ? forge.pushes : 0));
      // The board tells when an issue last changed, not when it moved, so an edit before the next poll counts too.
      spyOn(board, 'edit', () => {
        if (scene.column === 'Merging' && scene.task.card.position !== 'merging')
          seen.push(forge.pull ? forge.pushes : 0);
      });
      spyOn(forge, 'ensureMerged', (_number, headSha) => {
        expect(scene.task.card.position).toBe('merging');
        // Heads are numbered by push. Asking for an earlier one is harmless, since the forge refuses it.
        expect(Number.parseInt(headSha, 10)).toBeLessThanOrEqual(Math.max(...seen));
      });
    }));

  it('a decision leaves its input alone, and deciding again changes nothing', () =>
    always((scene) => {
      let input = '';
      spyOn(scene, 'decide', () => {
        input = JSON.stringify(scene.store.load());
      });
      scene.onDecision = ({ workflow, now, nonce, mover, ...record }, { task, wakeAt }) => {
        deepStrictEqual(JSON.stringify(record), input);
        const nothing = { heard: 0, notes: [], dispatch: null, revoke: null, releaseCheckpoint: false };
        deepStrictEqual(decide(scene.facts()), { ...nothing, task, wakeAt });
      };
    }));

  it('the task comes to rest with nothing owed, and its card and status say where it stands', () =>
    always((scene) => async () => {
      const { task, board } = scene;
      expect(task).toMatchObject({ run: null, effects: [] });
      expect(task.state.phase).not.toBe('running');
      if (task.state.phase === 'queued') expect(task.state.hold).not.toBeNull();
      // Only a merge that the forge still blocks is worth waking for.
      if (task.state.phase !== 'merging') expect(scene.store.dueAt).toBeNull();
      if (task.state.phase === 'review' || task.state.phase === 'waiting')
        expect(COMMANDING).not.toContain(scene.column);
      expect(scene.status.toLowerCase()).toMatch(new RegExp(`^\\*\\*drover: (in )?${task.state.phase}`));

      const writes = () => [board.statusEdits, board.written.size, board.moves.length, scene.specs.length];
      const before = writes();
      scene.decide();
      await scene.pass(600_000);
      expect(writes()).toEqual(before);
    }));
});
