import { describe, expect, test } from 'vitest';
import { Outage } from '../../../core/errors.ts';
import { connectedLinear, idsOf, pollerOf, requestsMadeBy } from './drivers.ts';

const MINUTE = 60_000;

async function polledLinear(options) {
  const { linear, board } = await connectedLinear(options);
  const poll = pollerOf(board);
  await poll();
  return { linear, board, poll };
}

function createMany(linear, count, fields = {}) {
  return Array.from({ length: count }, () => linear.createIssue({ title: 'Many', ...fields }).id);
}

describe('cost', () => {
  test('at 1,000 ready issues the first poll takes 11 requests, and each later one takes one', async () => {
    const { linear, board } = await connectedLinear();
    const ids = createMany(linear, 1000, { column: 'Todo' });
    const poll = pollerOf(board);

    expect(await requestsMadeBy(linear, async () => expect((await poll()).issues).toHaveLength(1000))).toBe(11);
    expect(await requestsMadeBy(linear, poll)).toBe(1);

    linear.move(ids[500], 'Backlog');
    const comment = linear.comment(ids[600], 'Hello');
    const recheck = ids.slice(100, 150);
    const requests = await requestsMadeBy(linear, async () => {
      const { issues, comments } = await poll(recheck);
      expect(idsOf(issues)).toEqual(expect.arrayContaining([ids[500], ...recheck]));
      expect(idsOf(comments)).toEqual([comment]);
    });
    expect(requests).toBe(1);
  });

  test.each([
    ['one by one', (_linear, act) => act()],
    ['in one millisecond', (linear, act) => linear.at(linear.now(), act)],
  ])('after 2,000 issues and 300 comments change %s, idle polls take one request and go quiet', async (_how, bulk) => {
    const { linear, poll } = await polledLinear();
    bulk(linear, () => {
      for (const id of createMany(linear, 2000).slice(0, 300)) linear.comment(id, 'Imported');
    });
    const changes = await poll();
    expect([changes.issues.length, changes.comments.length]).toEqual([2000, 300]);

    const requests = await requestsMadeBy(linear, async () => {
      for (let n = 0; n < 55; n++) {
        expect((await poll()).issues.length).toBeLessThanOrEqual(50);
        linear.advanceClock(5000);
      }
    });

    expect(requests).toBe(55);
    expect(await poll()).toMatchObject({ issues: [], comments: [] });
  });

  test('a thread of 1,000 comments takes four requests', async () => {
    const { linear, board } = await connectedLinear();
    const { id } = linear.createIssue({ title: 'Busy' });
    const ids = Array.from({ length: 1000 }, () => linear.comment(id, 'Again'));
    expect(await requestsMadeBy(linear, async () => expect(idsOf(await board.comments(id))).toEqual(ids))).toBe(4);
  });
});

describe('nothing is missed', () => {
  test.each([-120, 120])("when Linear's clock is %i minutes from ours", async (minutes) => {
    const { linear, poll } = await polledLinear({ clockSkewMs: minutes * MINUTE });
    linear.createIssue({ title: 'Prompt' });
    await poll();
    const late = linear.at(linear.now() - 10_000, () => linear.createIssue({ title: 'Late' }));
    const fresh = linear.createIssue({ title: 'Fresh' });

    expect(idsOf((await poll()).issues)).toEqual(expect.arrayContaining([late.id, fresh.id]));
    linear.advanceClock(MINUTE);
    await poll();
    expect((await poll()).issues).toEqual([]);
  });

  test('when a comment shows up after a later one', async () => {
    const { linear, poll } = await polledLinear();
    const { id } = linear.createIssue({ title: 'One' });
    const later = linear.comment(id, 'Later');
    await poll();

    const earlier = linear.at(linear.now() - 10_000, () => linear.comment(id, 'Earlier'));

    expect(idsOf((await poll()).comments)).toEqual([earlier, later]);
  });

  test('when a change shows up late in the middle of a bulk edit, across the edge of a page', async () => {
    const { linear, poll } = await polledLinear();
    const start = linear.now() - 10_000;
    for (let n = 0; n < 10; n++) linear.at(start + n, () => createMany(linear, 30));
    await poll();
    await poll();

    const late = linear.at(start + 5, () => createMany(linear, 15));
    linear.advanceClock(MINUTE);
    const seen = [];
    for (let n = 0; n < 12; n++) seen.push(...idsOf((await poll()).issues));

    expect(seen).toEqual(expect.arrayContaining(late));
  });

  test('when an issue changes while the pages are being read, however long they take', async () => {
    const { linear, poll } = await polledLinear();
    const ids = createMany(linear, 200);
    linear.beforeNext('Issues', () => {
      linear.move(ids[0], 'Todo');
      linear.advanceClock(10 * MINUTE);
    });

    const seen = [...(await poll()).issues, ...(await poll()).issues];

    expect(new Set(idsOf(seen)).size).toBe(200);
    expect(seen.findLast(({ id }) => id === ids[0]).column).toBe('Todo');
  });

  test('when an issue becomes ready during the first poll', async () => {
    const { linear, board } = await connectedLinear();
    createMany(linear, 150, { column: 'Todo' });
    const { id } = linear.createIssue({ title: 'Behind the first page' });
    linear.beforeNext('Issues', () => {});
    linear.beforeNext('Issues', () => {
      linear.move(id, 'Todo');
      linear.comment(id, 'Go');
      linear.advanceClock(10 * MINUTE);
    });
    const poll = pollerOf(board);
    expect(idsOf((await poll()).issues)).not.toContain(id);

    const { issues, comments } = await poll();

    expect(issues).toContainEqual(expect.objectContaining({ id, column: 'Todo' }));
    expect(comments).toMatchObject([{ body: 'Go' }]);
  });

  test('when a poll fails part-way, and the next comes a day later', async () => {
    const { linear, poll } = await polledLinear();
    createMany(linear, 60);
    linear.dropNextReply('Issues');
    await expect(poll()).rejects.toThrow(Outage);
    linear.advanceClock(24 * 60 * MINUTE);

    expect((await poll()).issues).toHaveLength(60);
  });

  test('when an old comment is edited', async () => {
    const { linear, poll } = await polledLinear();
    const id = linear.comment(linear.createIssue({ title: 'One' }).id, 'First thought');
    linear.advanceClock(10 * MINUTE);
    await poll();

    linear.editComment(id, 'Second thought');

    expect((await poll()).comments).toMatchObject([{ id, body: 'Second thought' }]);
  });

  test('when an issue has more labels and relations than fit in a page', async () => {
    const { linear, board } = await connectedLinear();
    const labels = Array.from({ length: 300 }, (_, n) => `label-${n}`);
    const [blockedBy, relatedTo] = [createMany(linear, 25), createMany(linear, 25)];
    linear.createIssue({ title: 'Tangled', column: 'Todo', labels, blockedBy, relatedTo });

    const [issue] = (await board.poll(null, [])).issues;

    expect(issue.labels.sort()).toEqual(labels.sort());
    expect(idsOf(issue.blockers).sort()).toEqual(blockedBy.sort());
  });
});

describe('issues that are put away', () => {
  test.each([
    ['archive', 'Todo'],
    ['trash', 'Todo'],
    ['trash', 'Done'],
    ['remove', 'Todo'],
  ])('after %s, an issue in %s is gone and blocks nothing', async (action, column) => {
    const { linear, board, poll } = await polledLinear();
    const { id } = linear.createIssue({ title: 'One', column });
    const blocked = linear.createIssue({ title: 'Blocked', blockedBy: [id] });

    linear[action](id);

    expect(await poll([id])).toMatchObject({ issues: [{ id: blocked.id, blockers: [] }], gone: [id] });
    expect(await board.issue(id)).toBeNull();
    expect((await board.poll(null, [])).issues).toEqual([]);
  });

  test.each([
    ['Done', 'done'],
    ['Canceled', 'canceled'],
    ['Duplicate', 'canceled'],
  ])('an issue archived in %s is closed as %s', async (column, closed) => {
    const { linear, poll } = await polledLinear();
    const { id } = linear.createIssue({ title: 'One', column });
    linear.archive(id);
    expect(await poll([id])).toMatchObject({ issues: [{ id, closed }], gone: [] });
  });
});
