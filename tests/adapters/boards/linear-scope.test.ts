import { describe, expect, test } from 'vitest';
import { Misconfiguration, Outage, Refusal } from '../../../core/errors.ts';
import { startLinear } from '../../doubles/linear/server.ts';
import { boardOn, connectedLinear, failureOf, idsOf, pollerOf } from './drivers.ts';

async function readyOn(board) {
  await board.connect();
  return idsOf((await board.poll(null, [])).issues).sort();
}

async function complaintAbout(linear, settings) {
  const error = await failureOf(boardOn(linear, settings).connect());
  expect(error).toBeInstanceOf(Misconfiguration);
  return error.message;
}

describe('typo', () => {
  test.each([
    ['wrong', () => 'lin_api_wrong'],
    ['given with Bearer', (key) => `Bearer ${key}`],
    ['broken across lines', (key) => `${key}\nmore`],
  ])('a key that is %s is named by its setting, and not shown', async (_how, spoil) => {
    const linear = await startLinear();
    const message = await complaintAbout(linear, { apiKey: spoil(linear.apiKey) });
    expect(message).toContain('tracker.provider.api_key');
    expect(message).not.toContain('lin_api_');
  });

  test('every wrong name is reported at once, with the choices', async () => {
    const linear = await startLinear();
    const { slug } = linear.addProject('Launch');

    const message = await complaintAbout(linear, {
      team: 'EGN',
      projectSlug: 'launch',
      assignee: 'adda',
      columns: { ready: 'To do', working: 'in progress', review: 'Code Review' },
    });

    expect(message.split('\n')).toEqual([
      `tracker.provider.project_slug: Linear has no project "launch". Valid choices: ${slug}.`,
      'tracker.provider.team: Linear has no team "EGN". Did you mean "ENG"? Valid choices: ENG, Engineering.',
      expect.stringMatching(/^tracker.provider.assignee: .* "adda". Did you mean "ada"\? Valid choices: me, .*grace/),
      expect.stringMatching(/^tracker.columns.ready: .* "To do". Did you mean "Todo"\? Valid choices: .*Backlog/),
      expect.stringMatching(/^tracker.columns.review: .* "Code Review". .*Valid choices: .*In Review/),
    ]);
  });

  test("another team's column does not count", async () => {
    const linear = await startLinear();
    linear.addTeam('OPS', 'Operations', { Ready: 'unstarted' });
    expect(await complaintAbout(linear, { columns: { ready: 'Ready' } })).toContain('no column "Ready"');
  });

  test("a team must be one of the project's", async () => {
    const linear = await startLinear();
    linear.addTeam('OPS', 'Operations');
    const { slug } = linear.addProject('Launch', ['OPS']);
    expect(await complaintAbout(linear, { projectSlug: slug })).toContain('the project has no team "ENG"');
  });

  test('among hundreds of choices, the nearest is shown and the rest are counted', async () => {
    const linear = await startLinear();
    for (let n = 0; n < 300; n++) linear.addUser(`user${n}`);
    const message = await complaintAbout(linear, { assignee: 'grce@example.com' });
    expect(message).toMatch(/Did you mean "grace@example.com"\?.* There are 266 more\.$/);
  });

  test('a wrong endpoint is named', async () => {
    const linear = await startLinear();
    for (const endpoint of [`${linear.url}/v2`, 'not a URL']) {
      expect(await complaintAbout(linear, { endpoint })).toContain('tracker.provider.endpoint');
    }
  });
});

test.each(['ENG', 'eng', 'engineering'])('the team "%s" limits issues and comments to its own', async (team) => {
  const linear = await startLinear();
  linear.addTeam('OPS', 'Operations');
  const ours = linear.createIssue({ title: 'Ours', column: 'Todo' });
  const theirs = linear.createIssue({ title: 'Theirs', column: 'Todo', team: 'OPS' });
  const board = boardOn(linear, { team, columns: { ready: 'TODO' } });
  const poll = pollerOf(board);
  expect(idsOf((await poll()).issues)).toEqual([ours.id]);

  linear.edit(theirs.id, { title: 'Still theirs' });
  linear.comment(theirs.id, 'Not for Drover');

  expect(await poll([ours.id, theirs.id])).toMatchObject({
    issues: [{ id: ours.id }],
    comments: [],
    gone: [theirs.id],
  });
  await expect(board.ensureColumn(theirs.id, 'Done')).rejects.toThrow(Refusal);
});

test('a project is found by its slug id, its slug, an old slug or its URL', async () => {
  const linear = await startLinear();
  const { slugId, slug, url } = linear.addProject('Big Launch');
  const { id } = linear.createIssue({ title: 'In', column: 'Todo', project: 'Big Launch' });
  linear.createIssue({ title: 'Out', column: 'Todo' });

  for (const projectSlug of [slugId, slug, `old-name-${slugId}`, `${url}/overview`]) {
    expect(await readyOn(boardOn(linear, { team: null, projectSlug }))).toEqual([id]);
  }
});

test("in a project that spans teams, each issue moves to its own team's column", async () => {
  const linear = await startLinear();
  linear.addTeam('OPS', 'Operations', { Todo: 'unstarted', 'in progress': 'started' });
  const { slug } = linear.addProject('Launch', ['ENG', 'OPS']);
  const [eng, ops] = ['ENG', 'OPS'].map((team) =>
    linear.createIssue({ title: 'One', column: 'Todo', project: 'Launch', team }),
  );
  const board = boardOn(linear, { team: null, projectSlug: slug });
  expect(await readyOn(board)).toEqual([eng.id, ops.id].sort());

  expect((await board.ensureColumn(eng.id, 'In Progress')).column).toBe('In Progress');
  expect((await board.ensureColumn(ops.id, 'In Progress')).column).toBe('in progress');
  await expect(board.ensureColumn(ops.id, 'In Review')).rejects.toThrow('team OPS has no column "In Review"');
});

test('an assignee is "me", an email, a display name or an id', async () => {
  const linear = await startLinear();
  const [mine, adas] = ['owner', 'ada', null].map((assignee) =>
    linear.createIssue({ title: 'One', column: 'Todo', assignee }),
  );

  expect(await readyOn(boardOn(linear, { assignee: 'me' }))).toEqual([mine.id]);
  for (const assignee of ['Ada@example.com', 'ada', linear.userId('ada')]) {
    expect(await readyOn(boardOn(linear, { assignee }))).toEqual([adas.id]);
  }
});

test('an issue that is given to someone else is gone', async () => {
  const linear = await startLinear();
  const { id } = linear.createIssue({ title: 'One', column: 'Todo', assignee: 'owner' });
  const board = boardOn(linear, { assignee: 'me' });
  const poll = pollerOf(board);
  await poll();

  linear.edit(id, { assignee: 'ada' });

  expect(await poll([id])).toMatchObject({ issues: [], gone: [id] });
  expect(await board.issue(id)).toBeNull();
});

test('a column that is added or renamed later is found', async () => {
  const { linear, board } = await connectedLinear();
  const { id } = linear.createIssue({ title: 'One' });
  await board.ensureColumn(id, 'In Review');

  linear.addColumn('ENG', 'Staging', 'started');
  linear.renameColumn('ENG', 'In Review', 'Code Review');
  await board.ensureColumn(id, 'Staging');
  await board.ensureColumn(id, 'Code Review');

  expect(linear.issue(id).moves).toEqual(['In Review', 'Staging', 'Code Review']);
});

test('a board that started while Linear was down works once it is back', async () => {
  const linear = await startLinear();
  const { id } = linear.createIssue({ title: 'One', column: 'Todo' });
  const board = boardOn(linear);
  linear.setDown(true);
  await expect(board.connect()).rejects.toThrow(Outage);
  await expect(board.poll(null, [])).rejects.toThrow(Outage);

  linear.setDown(false);

  expect(idsOf((await board.poll(null, [])).issues)).toEqual([id]);
});

test('a new ready column is listed, and the changes since the last poll still arrive', async () => {
  const { linear, board } = await connectedLinear();
  const { id } = linear.at(linear.now() - 3_600_000, () => linear.createIssue({ title: 'Old' }));
  const { cursor } = await board.poll(null, []);
  const comment = linear.comment(id, 'Meanwhile');
  linear.advanceClock(3_600_000);

  const changed = boardOn(linear, { columns: { ready: 'Backlog' } });
  const listing = await changed.poll(cursor, []);

  expect(idsOf(listing.issues)).toEqual([id]);
  expect(idsOf((await changed.poll(listing.cursor, [])).comments)).toEqual([comment]);
});
