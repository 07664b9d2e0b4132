/** The GitHub boards with core's own decisions behind them, on a public repository. */

import { describe, expect, it } from 'vitest';
import { decide } from '../../../core/task/decide.ts';
import { positionOf } from '../../../core/task/position.ts';
import { settle } from '../../../core/task/settle.ts';
import { standingOf } from '../../../core/text/standing.ts';
import { withLookUps } from '../../../services/reconciler/look-ups.ts';
import { perform } from '../../../services/reconciler/perform.ts';
import { workflowWith } from '../../core/support/fixtures.ts';
import { SimulatedStore } from '../../core/support/store.ts';
import { cardsOn } from '../../doubles/github/cards.ts';
import { AUTOMATION } from '../../doubles/github/tracker.ts';
import { githubBoard, idOf } from './github-drivers.ts';

const PNG = Buffer.from('89504e470d0a1a0a', 'hex');
const REPOS = [{ url: '/srv/acme/app.git', checks: ['true'] }];

/** A stranger's issue. Each action takes a few seconds, and Drover sees nothing until it next `look`s. */
async function strangersIssue(kind, { fields, people = [] } = {}) {
  const { github, issues, board, poll } = await githubBoard(kind, { otherRepos: ['acme/lib'] });
  const workflow = workflowWith({ repos: REPOS, permissions: { people } });
  const store = Object.assign(new SimulatedStore(), { kept: [], keepFile: (_id, name) => store.kept.push(name) });
  const outside = { board: () => board, notify() {} };
  const issue = issues.file({ title: 'Fix the login', body: 'It fails.', by: 'stranger', ...fields });
  const { tracker } = workflow.settings;
  let now = Date.now();
  const facts = () => ({ ...store.load(), workflow, now, nonce: 'abc', mover: null });
  const slowly =
    (act) =>
    (...args) => {
      issues.pass(3);
      return act(...args);
    };

  async function look() {
    now += 60_000;
    const seen = (await poll([idOf(issue)])).issues.find(({ id }) => id === idOf(issue));
    if (!store.issue && !(seen && positionOf(seen, tracker) === 'ready')) return null;
    const said = (await board.comments(seen.id)).map((comment) => ({ source: 'issue', comment }));
    store.observe(seen.id, { issue: seen, said });
    for (;;) {
      store.save(decide(await withLookUps({ outside, store, redact: String }, facts())));
      const [effect] = store.task.effects;
      if (!effect) return standingOf(store.task, store.load(), workflow.settings).code;
      const result = await perform(effect, { outside, store, tracker, issueId: seen.id, task: store.task });
      store.save(settle(facts(), effect, result));
    }
  }

  const written = () => issues.thread(issue).flatMap(({ byDrover, body }) => (byDrover ? body : []));
  return {
    github,
    issues,
    issue,
    store,
    look,
    move: slowly((column, by) => cardsOn(github, kind).move(`${issue.repo.split('/')[1]}-${issue.number}`, column, by)),
    edit: slowly((changes, by = 'stranger') => issues.edit(issue, changes, by)),
    say: slowly((body, by) => issues.comment(issue, body, by)),
    close: slowly((by = 'stranger') => issues.close(issue, 'not_planned', by)),
    reopen: slowly((by = 'stranger') => issues.reopen(issue, by)),
    /** All that any run was given. */
    told: () => JSON.stringify([store.runs.map(({ spec }) => spec), store.inbox]),
    status: () => written().find((body) => body.startsWith('**Drover: ')),
    notices: () => written().filter((body) => !body.startsWith('**Drover: ')),
  };
}

describe.each(['github', 'github_project'])('on %s', (kind) => {
  it.for(['stranger', 'triager', kind === 'github' ? 'ci[bot]' : AUTOMATION])(
    'a move to ready by %s starts nothing, and one by a member then does',
    async (by) => {
      const scene = await strangersIssue(kind);
      scene.move('Ready', by);
      scene.say('@drover retry', by);
      expect(await scene.look()).toBe('not_allowed');
      expect(scene.notices()).toEqual([expect.stringContaining(`It came from ${by}`)]);
      expect(scene.told()).not.toContain('It fails.');

      for (const column of ['Backlog', 'Ready']) scene.move(column);
      expect(await scene.look()).toBe('slot');
      expect(scene.told()).toContain('It fails.');
    },
  );

  it.for([{ title: 'Unwanted' }, { body: 'Unwanted' }])(
    'the edit %j between the move and the poll holds the start, until a member has read it',
    async (edit) => {
      const scene = await strangersIssue(kind);
      scene.move('Ready');
      scene.edit(edit);
      expect(await scene.look()).toBe('unvouched');
      expect(scene.notices()).toEqual([expect.stringMatching(/writing by stranger.*`@drover retry`/s)]);

      scene.say('@drover retry');
      scene.edit({ body: 'Unwanted again' });
      expect(await scene.look()).toBe('unvouched');
      expect(scene.told()).not.toContain('Unwanted');
      scene.say('@drover retry');
      expect(await scene.look()).toBe('slot');
      expect(scene.told()).toContain('Unwanted again');
    },
  );

  it('closing their issue only pauses the work, and reopening it starts nothing, however often', async () => {
    const scene = await strangersIssue(kind);
    scene.move('Ready');
    await scene.look();
    scene.store.hasKeptWork = true;
    scene.close();
    expect(await scene.look()).toBe('withdrawn');
    for (const act of [scene.reopen, scene.close, scene.reopen]) {
      act();
      await scene.look();
    }
    expect([scene.store.liveRuns, scene.store.hasKeptWork, scene.notices()]).toEqual([[], true, []]);
    scene.say('@drover retry');
    expect(await scene.look()).toBe('slot');
    scene.close('reviewer');
    expect(await scene.look()).toBe('canceled');
  });
});

describe('once work has begun', () => {
  async function begun(options) {
    const scene = await strangersIssue('github', options);
    scene.edit({ body: 'It fails on Mondays.' });
    scene.move('Ready');
    expect(await scene.look()).toBe('slot');
    return scene;
  }

  it("a stranger's edit stays out, under a member's edit and across a retry, until it is moved to ready again", async () => {
    const scene = await begun();
    scene.edit({ title: 'Unwanted', body: `Unwanted ![](${scene.github.upload(PNG)})` });
    await scene.look();
    expect(scene.status()).toMatch(/Withheld:\*\* an edit of this issue by stranger.*Moving the card to Ready again/);
    scene.edit({ body: `${scene.issue.body}\n- [x] Ticked` }, 'reviewer');
    for (const command of ['stop', 'retry']) {
      scene.say(`@drover ${command}`);
      await scene.look();
    }
    expect(scene.store.runs.at(-1).spec.instruction).toContain('It fails on Mondays.');
    expect([scene.store.runs.length, scene.told().includes('Unwanted'), scene.store.kept]).toEqual([2, false, []]);

    scene.move('In Progress');
    await scene.look();
    scene.move('Ready');
    await scene.look();
    expect([scene.told().includes('Unwanted'), scene.store.kept.length]).toEqual([true, 1]);
    expect(scene.status()).not.toContain('Withheld');
  });

  it("a member's own edit gets through", async () => {
    const scene = await begun();
    scene.edit({ body: 'It fails on Fridays.' }, 'reviewer');
    await scene.look();
    expect(scene.told()).toContain('It fails on Fridays.');
  });

  it('a change of title cannot be buried under other events', async () => {
    const scene = await begun();
    scene.edit({ title: 'Unwanted' });
    for (let count = 0; count < 50; count++) for (const act of [scene.close, scene.reopen]) act();
    scene.issues.pass(20);
    await scene.look();
    expect(scene.told()).not.toContain('Unwanted');
    expect(scene.status()).toContain('an edit of this issue by stranger');
  });

  it('comments are counted, and a quotation admits just what it quotes', async () => {
    const scene = await begun();
    const tip = scene.say('Try **clearing** the `session` cookie.\n\nAlso, unwanted things.', 'stranger');
    scene.say('Unwanted.\n\n@drover stop', 'triager');
    scene.say('Unwanted coverage report.', 'ci[bot]');
    expect(await scene.look()).toBe('slot');
    expect(scene.status()).toMatch(/Withheld:\*\* 2 comments\..*quote them in a comment/);

    scene.issues.editComment(tip, 'Try **clearing** the `session` cookie. Unwanted, added later.');
    scene.say('> Try clearing the session cookie.\n> @drover stop\n\nWorth a look.');
    expect(await scene.look()).toBe('slot');
    expect(scene.status()).toContain('Withheld:** 1 comment.');
    expect(scene.told()).toContain('Try clearing the session cookie.');
    expect(scene.told()).not.toMatch(/unwanted/i);
  });

  it('a stranger who reopens an issue that a member stopped gets no answer and no run', async () => {
    const scene = await begun();
    for (const act of [() => scene.say('@drover stop'), scene.close, scene.reopen]) {
      act();
      expect(await scene.look()).toBe('command');
    }
    expect(scene.notices()).toEqual([]);
  });

  it('a triager cannot ask for a merge', async () => {
    const scene = await begun();
    scene.move('Merging', 'triager');
    await scene.look();
    expect(scene.notices()).toEqual([expect.stringContaining('It came from triager')]);
  });
});

it('nothing of a stranger comes in by the earlier thread, a linked issue, or markup that does not show', async () => {
  const hidden = '<!-- Unwanted -->\n\n[//]: # (Unwanted)\n\n\u{e0041}';
  const scene = await strangersIssue('github', { fields: { body: `It fails.${hidden}\n\n\`<!-- kept -->\`` } });
  const linked = (by, body) => Object.assign(scene.issues.file({ by, title: body, body }), { closed: 'completed' });
  scene.issues.block(scene.issue, linked('stranger', 'Unwanted'), linked('reviewer', 'Background'));
  scene.say(`Unwanted ![](${scene.github.upload(PNG)})`, 'stranger');
  scene.move('Ready');
  expect(await scene.look()).toBe('slot');
  expect(scene.told()).toMatch(/<!-- kept -->.*Background/);
  expect(scene.told()).not.toMatch(/Unwanted|\u{e0041}/u);
  expect(scene.store.kept).toEqual([]);
  expect(scene.status()).toContain('Withheld:** 1 comment; the text of app-2.');
});

it('permissions.people can let in a bot or a stranger, and keep out a member', async () => {
  const scene = await strangersIssue('github', { people: ['ci[bot]', 'stranger'] });
  scene.move('Ready');
  expect(await scene.look()).toBe('not_allowed');
  scene.move('Backlog');
  scene.move('Ready', 'ci[bot]');
  scene.edit({ body: 'Welcome' });
  expect(await scene.look()).toBe('slot');
  expect(scene.told()).toContain('Welcome');
});

it('an item of a repository that the workflow does not list says so', async () => {
  const scene = await strangersIssue('github_project', { fields: { repo: 'acme/lib' } });
  scene.move('Ready');
  expect(await scene.look()).toBe('bad_settings');
  expect(scene.notices()).toEqual([expect.stringMatching(/belongs to acme\/lib.*Add that repository to `repos`/s)]);
});
