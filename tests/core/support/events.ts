import fc from 'fast-check';
import { ADA, BOT, STRANGER } from './fixtures.ts';
import { APPROVAL, FAILURE, QUESTION } from './scene.ts';
import { REPORT } from './simulation.ts';

const AUTOMATION = { ...BOT, name: 'Automation' };

const OUTCOMES = {
  success: undefined,
  question: QUESTION,
  failure: FAILURE,
  approval: APPROVAL,
  unchanged: { kind: 'unchanged', report: REPORT },
};

/** Each remark is numbered, so that it can be found among the agent's notes. */
function onIssue(sim, words, options) {
  sim.board.comment(`${words} issue#${sim.board.comments.length}.`, options);
}

function onPull(sim, words, fields) {
  if (sim.forge.pull?.state === 'open') sim.forge.say(`${words} pull#${sim.forge.feedback.length}.`, fields);
}

/** All that can happen to a task, as `[weight, variants, action]`. */
const EVENTS = {
  move: [
    5,
    ['Ready', 'Ready', 'Merging', 'Merging', 'Merging', 'In Review', 'Backlog', 'Done', 'Canceled'],
    (sim, column) => sim.board.move(column, ADA),
  ],
  automation: [
    2,
    ['In Progress', 'In Review'],
    ({ board }, column) => {
      if (['In Progress', 'Needs Input', 'In Review'].includes(board.card.column)) board.move(column, AUTOMATION);
    },
  ],
  comment: [4, ['Use tabs.', '@drover use tabs.'], onIssue],
  heckle: [1, [BOT, STRANGER], (sim, author) => onIssue(sim, '@drover stop\n\nGo away.', { author })],
  command: [
    2,
    ['stop', 'retry', 'approve', 'deny', 'status', 'budget 50', 'model small'],
    (sim, command) => sim.board.comment(`@drover ${command}`),
  ],
  feedback: [2, ['request_changes', 'approve', undefined], (sim, verdict) => onPull(sim, 'Hm.', { verdict })],
  edit: [1, ['It fails.', 'It hangs.'], (sim, description) => sim.board.edit({ description })],
  block: [1, [[], [], [{ id: 'id-2', identifier: 'ENG-2' }]], (sim, blockers) => sim.board.edit({ blockers })],
  push: [2, [null], ({ forge }) => forge.pull?.state === 'open' && forge.push()],
  trouble: [
    4,
    ['ci', 'ci', 'red base', 'conflict'],
    ({ forge }, kind) => (kind === 'conflict' ? forge.change({ conflicted: true }) : forge.failCi(kind === 'red base')),
  ],
  pull: [
    1,
    ['closed', 'merged', 'open', 'open'],
    ({ forge }, state) => (state === 'open' ? forge.reopen() : forge.change({ state })),
  ],
  work: [3, [null], (sim) => sim.work()],
  end: [
    8,
    ['success', 'success', 'success', 'success', ...Object.keys(OUTCOMES)],
    (sim, name) => sim.endRun(OUTCOMES[name]),
  ],
  spend: [
    1,
    [null],
    (sim) => {
      sim.store.spent = { ...sim.store.spent, issue: { tokens: 1_000, usd: 9.5 } };
      sim.endRun({ kind: 'over_budget', need: { tokens: 1_000, usd: 1 } });
    },
  ],
  poll: [6, ['pollBoard', 'pollForge'], (sim, poll) => sim[poll]()()],
  slowPoll: [2, ['pollBoard', 'pollForge'], (sim, poll, late) => late.push(sim[poll]())],
  latePoll: [2, [1, 2], (_sim, back, late) => late.at(-back)?.()],
  reconcile: [10, ['ok', 'ok', 'ok', 'outage', 'reply lost', 'crash'], (sim, fate) => sim.reconcile(fate)],
  catchUp: [8, [0, 3_000], (sim, ms) => sim.pass(ms)],
  delay: [
    2,
    [1_500, 130_000, 3_600_000],
    (sim, ms) => {
      sim.now += ms;
    },
  ],
};

/** Lists of `[name, variant]`. */
export function histories(names = Object.keys(EVENTS)) {
  const event = fc.oneof(
    ...names.map((name) => ({
      weight: EVENTS[name][0],
      arbitrary: fc.tuple(fc.constant(name), fc.constantFrom(...EVENTS[name][1])),
    })),
  );
  return fc.array(event, { maxLength: 80, size: 'max' });
}

/** Plays a history, then lets every service work and every run succeed until there is nothing left to do. */
export async function play(sim, history) {
  const late = [];
  for (const [name, variant] of history) {
    sim.now += 10;
    await EVENTS[name][2](sim, variant, late);
  }
  for (let runs = 0; runs < 10; runs++) {
    await sim.pass();
    if (sim.store.liveRuns.length === 0) await sim.pass(20 * 60_000);
    if (sim.store.liveRuns.length === 0) return;
    sim.endRun();
  }
  throw new Error('One run follows another without end.');
}
