import { describe, expect, it } from 'vitest';
import { Refusal } from '../../core/errors.ts';
import { objectionTo } from '../../core/task/heed.ts';
import { ADA, BOB, ISSUE, STRANGER, workflowWith } from './support/fixtures.ts';
import { APPROVAL, FAILURE, QUESTION, Scene } from './support/scene.ts';

/** A scene on a board with agent sessions, where an issue becomes a task by its first signal. */
class SessionScene extends Scene {
  /** By key. */
  activities = new Map();
  action = undefined;

  constructor(frontMatter) {
    super(frontMatter);
    this.board.sessions = {
      ensureActivity: (session, key, activity) => {
        if (session === this.deleted) throw new Refusal('There is no such session.', '');
        if (!this.activities.has(key) || activity.kind === 'plan') this.activities.set(key, { session, ...activity });
      },
    };
  }

  facts() {
    return { ...super.facts(), action: this.action };
  }

  send(kind, words = '', session = 's1') {
    if (words) this.board.comment(words);
    this.board.comment('');
    this.board.comments.at(-1).signal = { session, kind, words };
    this.store.observe(ISSUE.id, { issue: this.board.card });
  }

  /** Returns the activities that follow. */
  async showsAfter(action, ms = 5_000) {
    const before = this.activities.size;
    await action();
    await this.pass(ms);
    return [...this.activities.values()].slice(before);
  }
}

async function delegated(frontMatter) {
  const scene = new SessionScene(frontMatter);
  await scene.showsAfter(() => scene.send('open'));
  await scene.showsAfter(() => scene.work(), 20_000);
  return scene;
}

const saying = (kind, words) => ({ kind, text: expect.stringContaining(words) });

describe('a session', () => {
  it('starts work on a card in the backlog, is answered before anything else, and ends in the result', async () => {
    const scene = new SessionScene();
    scene.send('open', 'Please look at this, @Agent');
    scene.pollBoard()();
    await scene.reconcile();
    expect([...scene.activities.values()]).toMatchObject([saying('progress', 'Received.')]);

    await scene.after(() => scene.work());
    expect([scene.column, scene.told.match(/Please look/g).length]).toEqual(['In Progress', 1]);
    const result = (await scene.showsAfter(() => scene.endRun())).at(-1);
    expect(result).toMatchObject(saying('result', 'Ready for review'));
    expect(result.text).toContain('> It works now.');
    expect([scene.column, scene.notices, scene.specs.length]).toEqual(['In Review', [], 1]);
    expect(await scene.showsAfter(() => scene.decide(), 60_000)).toEqual([]);
  });

  it('shows the latest action and the plan, more rarely the more runs there can be', async () => {
    const countOfActions = async (max_concurrent_agents) => {
      const scene = await delegated({ agent: { max_concurrent_agents } });
      const shown = await scene.showsAfter(async () => {
        for (let second = 0; second < 80; second++) {
          scene.action = `bash: echo ${second} @ada`;
          await scene.pass(1_000);
        }
      }, 60_000);
      expect(shown.at(-1)).toMatchObject({ kind: 'action', name: 'bash', subject: 'echo 79 @\u200bada' });
      const steps = [{ text: 'Test it', status: 'in_progress' }];
      expect(await scene.showsAfter(() => scene.work(steps), 60_000)).toMatchObject([{ kind: 'plan', steps }]);
      return shown.length;
    };
    expect(await countOfActions(4)).toBeOneOf([10, 11]);
    expect(await countOfActions(20)).toBeOneOf([2, 3]);
  });

  it.each([
    [QUESTION, { ...saying('question', 'Which one?'), choices: [] }],
    [APPROVAL, { ...saying('question', 'ci.yml'), choices: [{ reply: '/drover approve' }, { reply: '/drover deny' }] }],
    [FAILURE, saying('failure', 'The clone failed.')],
  ])('gets a notice in place of a comment, and its answer starts the next run (%#)', async (outcome, expected) => {
    const scene = await delegated();
    expect(await scene.showsAfter(() => scene.endRun(outcome))).toMatchObject([expected]);
    expect([scene.notices, scene.notifications.length]).toEqual([[], 1]);
    const reply = expected.choices?.[0]?.reply ?? 'The first.';
    expect(await scene.showsAfter(() => scene.send('prompt', reply))).toMatchObject([saying('progress', 'Received.')]);
    expect(scene.specs).toHaveLength(2);
  });

  it('starts a round with a prompt in review, but not with a command or a second delegation', async () => {
    const scene = await (await delegated()).finish();
    expect(await scene.showsAfter(() => scene.send('prompt', '@drover status'))).toMatchObject([
      saying('result', 'Drover: In review'),
    ]);
    expect(await scene.showsAfter(() => scene.send('open', '', 's2'))).toMatchObject([
      { session: 's2', ...saying('result', 'waiting for review') },
    ]);
    expect(scene.specs).toHaveLength(1);
    await scene.showsAfter(() => scene.send('prompt', 'Rename it.', 's2'));
    expect([scene.standing, scene.specs.length]).toEqual(['queued: slot', 2]);
  });

  it('is closed when the work moves on to another', async () => {
    const scene = await delegated();
    expect(await scene.showsAfter(() => scene.send('open', 'Also this.', 's2'))).toMatchObject([
      { session: 's1', ...saying('result', 'another session') },
      { session: 's2', ...saying('progress', 'Received.') },
    ]);
    expect(scene.specs).toHaveLength(1);
  });

  it('leaves its question as a comment if it has been deleted', async () => {
    const scene = await delegated();
    scene.deleted = 's1';
    await expect(scene.finish(QUESTION)).rejects.toThrow('There is no such session.');
    expect(scene.notices).toEqual([expect.stringContaining('Which one?')]);
  });

  it('stops, and says so, when an issue that never left the backlog leaves the board', async () => {
    const scene = new SessionScene();
    await scene.showsAfter(() => scene.send('open'));
    scene.store.gone = true;
    expect(await scene.showsAfter(() => scene.decide())).toMatchObject([saying('result', 'The card left')]);
    expect(scene.store.liveRuns).toEqual([]);
  });
});

describe('a stop', () => {
  it.each(['ok', 'crash', 'reply lost', 'outage'])('ends the run and is answered once: %s', async (fate) => {
    const scene = await delegated();
    const shown = await scene.showsAfter(async () => {
      scene.action = 'bash: make';
      scene.send('stop');
      scene.pollBoard()();
      await scene.reconcile(fate);
    }, 60_000);
    expect(shown).toMatchObject([saying('result', 'A person stopped it.')]);
    expect([scene.standing, scene.store.liveRuns]).toEqual(['stopped: command', []]);
    await scene.showsAfter(() => scene.send('prompt', 'Go on, but in Rust.'));
    expect(scene.store.liveRuns).toHaveLength(1);
  });

  it('that comes as a mention is not undone by the session that the mention opens', async () => {
    const scene = await delegated();
    await scene.showsAfter(() => scene.send('open', '@drover stop\n\nThat is the wrong file.', 's2'));
    expect(scene.standing).toBe('stopped: command');
  });

  it('follows from a dismissal while the agent works, and not in review', async () => {
    const [working, inReview] = [await delegated(), await (await delegated()).finish()];
    for (const scene of [working, inReview]) expect(await scene.showsAfter(() => scene.send('dismiss'))).toEqual([]);
    expect([working.standing, inReview.standing]).toEqual(['stopped: command', 'review']);
  });
});

it.each([
  ['a delegation', {}, null],
  ['a guest', { author: STRANGER }, 'only for members'],
  ['a member who is not listed', { author: BOB, people: ['ada'] }, 'only for those in `permissions.people`'],
  ['a stop by one', { kind: 'stop', hasTask: true, author: BOB, people: ['ada'] }, 'did not act on this from Bob'],
  ['an issue out of scope', { issue: null }, '`tracker.provider`'],
  ['a closed issue', { issue: { ...ISSUE, closed: 'done' } }, 'closed'],
  ['a missing label', { labels: ['agent'] }, 'labelled `agent`'],
  ['a command with no task', { words: '@drover status' }, 'has not worked on this issue'],
  ['a stop with no task', { kind: 'stop' }, 'nothing to stop'],
  ['a stop out of scope', { kind: 'stop', hasTask: true, issue: null }, null],
])('the objection to %s', (_, { kind = 'open', words = '', people = [], labels = [], ...subject }, expected) => {
  const { settings } = workflowWith({ permissions: { people }, tracker: { required_labels: labels } });
  const objection = objectionTo({ kind, words }, { author: ADA, issue: ISSUE, hasTask: false, ...subject }, settings);
  expect(objection).toEqual(expected && expect.stringContaining(expected));
});
