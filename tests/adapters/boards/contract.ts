import { randomUUID } from 'node:crypto';
import { beforeEach, expect, test } from 'vitest';
import { Refusal } from '../../../core/errors.ts';
import { isAllowed } from '../../../core/issue.ts';
import { failureOf, idsOf, pollerOf } from './drivers.ts';

const AWKWARD_TEXT = 'Say "hi" \\ $id } { `x` \'); 🐑\nand more';

/**
 * What every board must do. Call it in a `describe`. `startDriver` runs before each test and gives:
 * - `open()`, the board as a new process would have it, with the columns of the built-in board or their like;
 * - `ready`, the name of its ready column, and `backlog`, that of a new issue, if it is not `Backlog`;
 * - `hasLinks: false`, if an issue has no place for links;
 * - `person`, a member who can `create`, `move`, `edit`, `comment` and `look`, as in drivers.ts.
 */
export function boardContract(startDriver) {
  beforeEach(async (context) => {
    const driver = await startDriver();
    const board = driver.open();
    Object.assign(context, { backlog: 'Backlog', hasLinks: true }, driver, { board, poll: pollerOf(board) });
  });

  test('connects, and is empty at first', async ({ board, poll }) => {
    await board.connect();
    expect(await poll()).toEqual({ issues: [], comments: [], gone: [], cursor: expect.any(String) });
  });

  test('gives an issue as a person wrote it', async ({ board, person, ready }) => {
    const fields = { title: AWKWARD_TEXT, description: AWKWARD_TEXT, column: ready };
    const { id, identifier } = await person.create({ ...fields, labels: ['bug'] });

    const issue = await board.issue(id);

    expect(issue).toMatchObject({ ...fields, id, identifier, labels: ['bug'], closed: null, blockers: [] });
    expect(issue.id).toMatch(/^[A-Za-z0-9._-]+$/);
    expect(issue.updatedAt).toBeGreaterThanOrEqual(issue.createdAt);
  });

  test('gives the priority that a person set', async ({ board, person }) => {
    const { id } = await person.create({ title: 'Soon', priority: 2 });
    expect((await board.issue(id)).priority).toBe(2);
  });

  test('gives an issue with only a title no priority and an empty description', async ({ board, person, backlog }) => {
    const { id } = await person.create({ title: 'Bare' });
    expect(await board.issue(id)).toMatchObject({ description: '', priority: null, labels: [], column: backlog });
  });

  test.for([
    ['Done', 'done'],
    ['Canceled', 'canceled'],
    ['In Review', null],
  ])('an issue in %s is closed: %s', async ([column, closed], { board, person }) => {
    const { id } = await person.create({ title: 'One', column });
    expect((await board.issue(id)).closed).toBe(closed);
  });

  test('gives the blockers of an issue as its relatives, finished or not', async ({ board, person }) => {
    const blocker = await person.create({ title: 'First', description: AWKWARD_TEXT, column: 'Done' });
    const { id } = await person.create({ title: 'Second', blockedBy: [blocker.identifier] });
    expect(await board.relatives(id)).toMatchObject([
      { relation: 'blocker', identifier: blocker.identifier, title: 'First', description: AWKWARD_TEXT },
    ]);
    expect(await board.relatives(blocker.id)).toEqual([]);
  });

  test('files a follow-up once, where nothing starts, and leaves it to people', async ({
    open,
    person,
    ready,
    backlog,
  }) => {
    const { id } = await person.create({ title: 'Origin', column: ready, labels: ['api', 'bug'] });
    const fields = { title: 'Later', description: AWKWARD_TEXT, labels: ['api'] };
    const filed = await open().ensureFollowUp(id, 'a', fields, { ready });
    expect(filed).toMatchObject({ ...fields, column: backlog });

    await person.move(filed, ready);
    expect(await open().ensureFollowUp(id, 'a', fields, { ready })).toMatchObject({ id: filed.id, column: ready });
    const another = await open().ensureFollowUp(id, 'b', fields, { ready: backlog });
    expect(another.id).not.toBe(filed.id);
    expect(another.column).not.toBe(backlog);
  });

  test('only unfinished issues are blockers', async ({ board, person }) => {
    const blockers = [];
    for (const title of ['Done', 'Canceled', 'Open']) blockers.push(await person.create({ title }));
    const blocked = await person.create({ title: 'Blocked', blockedBy: blockers.map((each) => each.identifier) });
    expect((await board.issue(blocked.id)).blockers).toHaveLength(3);

    await person.move(blockers[0], 'Done');
    await person.move(blockers[1], 'Canceled');

    const { id, identifier } = blockers[2];
    expect((await board.issue(blocked.id)).blockers).toEqual([{ id, identifier }]);
    expect((await board.issue(id)).blockers).toEqual([]);
  });

  test('the first poll gives the ready column', async ({ person, poll, ready, backlog }) => {
    const waiting = await person.create({ title: 'Waiting', column: ready });
    await person.create({ title: 'Not yet' });
    await person.move(await person.create({ title: 'Taken back', column: ready }), backlog);

    expect(idsOf((await poll()).issues)).toEqual([waiting.id]);
  });

  test.for(['not a cursor', '{"since":1}', '99999999999999'])(
    'the foreign cursor %s counts as none',
    async (cursor, { board, person, ready }) => {
      const waiting = await person.create({ title: 'Waiting', column: ready });
      await person.create({ title: 'Not yet' });
      expect(idsOf((await board.poll(cursor, [])).issues)).toEqual([waiting.id]);
    },
  );

  test('later polls give each changed issue once, as it now is, to any process', async ({
    open,
    person,
    poll,
    ready,
    backlog,
  }) => {
    const [moved, edited] = [await person.create({ title: 'Moved' }), await person.create({ title: 'Edited' })];
    const { cursor } = await poll();

    await person.move(moved, 'In Progress');
    await person.move(moved, ready);
    await person.edit(edited, { title: 'Renamed' });
    await person.create({ title: 'New' });
    const { issues } = await open().poll(cursor, [moved.id]);

    const seen = issues.map(({ title, column }) => `${title} in ${column}`);
    expect(seen.sort()).toEqual([`Moved in ${ready}`, `New in ${backlog}`, `Renamed in ${backlog}`]);
  });

  test('each change gives a later updatedAt', async ({ board, person }) => {
    const issue = await person.create({ title: 'One' });
    const before = await board.issue(issue.id);
    await person.edit(issue, { description: 'More' });
    expect((await board.issue(issue.id)).updatedAt).toBeGreaterThan(before.updatedAt);
  });

  test('a rechecked id is in issues or in gone, with a cursor or without', async ({ person, poll }) => {
    const quiet = await person.create({ title: 'Quiet', column: 'In Review' });
    const unknown = [randomUUID(), 'app-12'];
    for (const changes of [await poll([quiet.id, ...unknown]), await poll([quiet.id, ...unknown])]) {
      expect(idsOf(changes.issues)).toEqual([quiet.id]);
      expect(changes.gone).toEqual(unknown);
    }
  });

  test.for([randomUUID(), 'app-12'])(
    'an unknown issue reads as nothing and refuses writes',
    async (id, { board, hasLinks }) => {
      expect(await board.issue(id)).toBeNull();
      expect(await board.comments(id)).toEqual([]);
      expect(await board.lastMover(id)).toBeNull();
      await expect(board.ensureColumn(id, 'Done')).rejects.toThrow(Refusal);
      await expect(board.ensureComment(id, 'status', 'Hello')).rejects.toThrow(Refusal);
      if (hasLinks)
        await expect(board.ensureLink(id, { url: 'https://example.com', title: 'Link' })).rejects.toThrow(Refusal);
    },
  );

  test("reads give people's comments oldest first, and never Drover's", async ({ board, open, person, poll }) => {
    const issue = await person.create({ title: 'One' });
    await poll();

    const first = await person.comment(issue, AWKWARD_TEXT);
    await open().ensureComment(issue.id, 'status', 'Working');
    const second = await person.comment(issue, 'Working');

    for (const comments of [(await poll()).comments, await board.comments(issue.id)]) {
      expect(comments).toMatchObject([
        { id: first, issueId: issue.id, body: AWKWARD_TEXT, repliesToDrover: false },
        { id: second, issueId: issue.id, body: 'Working' },
      ]);
      expect(isAllowed(comments[0].author, [])).toBe(true);
    }
  });

  test('the last mover is someone who may start work', async ({ board, person, ready }) => {
    const issue = await person.create({ title: 'One' });
    await person.move(issue, ready);
    expect(isAllowed(await board.lastMover(issue.id), [])).toBe(true);
  });

  test('ensureColumn takes any case, and changes nothing when repeated', async ({ board, person, ready }) => {
    const issue = await person.create({ title: 'One', column: ready });

    const moved = await board.ensureColumn(issue.id, 'in progress');

    expect(moved).toMatchObject({ id: issue.id, column: 'In Progress' });
    expect(await board.ensureColumn(issue.id, 'IN PROGRESS')).toEqual(moved);
    expect((await person.look(issue)).column).toBe('In Progress');
  });

  test('ensureColumn leaves a card that is no longer where it was seen', async ({ board, person, ready }) => {
    const issue = await person.create({ title: 'One', column: 'Canceled' });
    expect(await board.ensureColumn(issue.id, 'In Progress', ready)).toMatchObject({ column: 'Canceled' });
    expect(await board.ensureColumn(issue.id, 'In Progress', 'canceled')).toMatchObject({ column: 'In Progress' });
  });

  test('ensureColumn refuses an unknown column with the choices', async ({ board, person, backlog }) => {
    const issue = await person.create({ title: 'One' });
    const error = await failureOf(board.ensureColumn(issue.id, 'In Reveiw'));
    expect(error).toBeInstanceOf(Refusal);
    expect(error.message).toMatch(new RegExp(`Did you mean "In Review"\\? Valid choices: .*${backlog}`));
  });

  test('ensureComment keeps one comment for each issue and key, whichever process writes', async ({
    board,
    open,
    person,
  }) => {
    const [one, two] = [await person.create({ title: 'One' }), await person.create({ title: 'Two' })];

    await Promise.all([board, open(), open()].map((each) => each.ensureComment(one.id, 'status', 'Queued')));
    await board.ensureComment(one.id, 'question', 'Which?');
    await board.ensureComment(two.id, 'status', 'Queued');
    await open().ensureComment(one.id, 'status', AWKWARD_TEXT);

    expect((await person.look(one)).comments).toMatchObject([
      { body: AWKWARD_TEXT, byDrover: true },
      { body: 'Which?', byDrover: true },
    ]);
    expect((await person.look(two)).comments).toMatchObject([{ body: 'Queued' }]);
  });

  test('ensureReceipt marks that comment alone, and passes over one that is gone', async ({ board, person }) => {
    const issue = await person.create({ title: 'One' });
    const read = await person.comment(issue, 'Read');
    await person.comment(issue, 'Unread');

    for (const id of [read, read, randomUUID()]) await board.ensureReceipt(issue.id, id);

    expect((await person.look(issue)).comments.map((comment) => comment.received)).toEqual([true, false]);
  });

  test('ensureLink keeps one link for each URL, where the board has links', async ({ board, person, hasLinks }) => {
    const issue = await person.create({ title: 'One' });
    const links = [1, 2].map((number) => ({ url: `https://example.com/pull/${number}`, title: `Fix ${number}` }));

    for (const link of [{ ...links[0], title: 'Draft' }, ...links]) await board.ensureLink(issue.id, link);

    expect((await person.look(issue)).links).toEqual(hasLinks ? links : []);
  });
}
