import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { LocalBoard } from '../../../adapters/boards/local/local-board.ts';
import { Outage, Refusal } from '../../../core/errors.ts';
import { OPERATOR } from '../../../core/issue.ts';
import { startRedis } from '../../support/redis.ts';
import { idsOf, pollerOf } from './drivers.ts';

async function startBoard() {
  const { redis, url } = await startRedis();
  function onOwnConnection() {
    const client = new Redis(url);
    onTestFinished(() => client.disconnect());
    return new LocalBoard({ redis: client, prefix: 'test' });
  }
  return { redis, board: new LocalBoard({ redis, prefix: 'test' }), onOwnConnection };
}

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

test('a card shows all its blockers, its links and the whole thread', async () => {
  const { board } = await startBoard();
  await board.create({ title: 'Finished', column: 'done' });
  const { id } = await board.create({ title: 'Second', blockedBy: ['drv-1', 'DRV-1'] });
  const comment = await board.addComment('drv-2', 'Please');
  await board.ensureComment(id, 'status', 'Queued');
  await board.ensureLink(id, { url: 'https://example.com/1', title: 'Fix' });

  expect(await board.card('Drv-2')).toEqual({
    id,
    identifier: 'DRV-2',
    title: 'Second',
    description: '',
    url: null,
    column: 'Backlog',
    closed: null,
    labels: [],
    priority: null,
    blockers: [],
    blockedBy: ['DRV-1'],
    links: [{ url: 'https://example.com/1', title: 'Fix' }],
    comments: [
      { id: comment.id, author: 'operator', body: 'Please', createdAt: comment.createdAt, received: false },
      { id: expect.any(String), author: 'drover', body: 'Queued', createdAt: expect.any(Number), received: false },
    ],
    createdAt: expect.any(Number),
    updatedAt: expect.any(Number),
  });
  expect((await board.comments(id))[0].author).toEqual(OPERATOR);
});

test('an update changes only the fields given, and can clear them', async () => {
  const { board } = await startBoard();
  await board.create({ title: 'Blocker' });
  await board.create({ title: 'Kept', description: 'Old', labels: ['bug'], priority: 1, blockedBy: ['DRV-1'] });
  const cleared = { description: '', labels: [], priority: null, blockedBy: [] };

  expect(await board.update('DRV-2', { ...cleared, title: undefined })).toMatchObject({ ...cleared, title: 'Kept' });
  expect(await board.update('DRV-2', {})).toEqual(await board.card('DRV-2'));
});

test('an unknown identifier gives null', async () => {
  const { board } = await startBoard();
  expect(await board.card('DRV-1')).toBeNull();
  expect(await board.update('DRV-1', { title: 'New' })).toBeNull();
  expect(await board.addComment('DRV-1', 'Hello')).toBeNull();
});

test.each([
  [{ column: 'Redy' }, 'Did you mean "Ready"?'],
  [{ blockedBy: ['DRV-9'] }, 'no issue "DRV-9"'],
  [{ blockedBy: ['drv-1'] }, 'cannot block itself'],
])('the update %j is refused whole', async (fields, message) => {
  const { board } = await startBoard();
  const card = await board.create({ title: 'One' });

  const update = board.update('DRV-1', { title: 'Changed', ...fields });

  await expect(update).rejects.toThrow(Refusal);
  await expect(update).rejects.toThrow(message);
  expect(await board.cards()).toEqual([card]);
});

test('a refused issue uses no number', async () => {
  const { board } = await startBoard();
  await expect(board.create({ title: 'One', blockedBy: ['DRV-1'] })).rejects.toThrow(Refusal);
  expect((await board.create({ title: 'One' })).identifier).toBe('DRV-1');
});

test('issues created at once are numbered in order, with no gap or repeat', async () => {
  const { board, onOwnConnection } = await startBoard();
  const boards = [board, onOwnConnection(), onOwnConnection()];

  await times(300, (index) => boards[index % 3].create({ title: 'Same' }));

  expect((await board.cards()).map((card) => card.identifier)).toEqual(await times(300, (n) => `DRV-${n + 1}`));
});

test('changes made at once keep each other, and each has its own updatedAt', async () => {
  const { board, onOwnConnection } = await startBoard();
  const other = onOwnConnection();
  await board.create({ title: 'One' });

  const changed = await times(100, (n) =>
    n % 2 === 0 ? board.update('DRV-1', { title: `Title ${n}` }) : other.update('DRV-1', { description: `Text ${n}` }),
  );

  expect(await board.card('DRV-1')).toMatchObject({ title: 'Title 98', description: 'Text 99' });
  expect(new Set(changed.map((card) => card.updatedAt)).size).toBe(100);
});

test('polls that race with a writer give each comment exactly once', async () => {
  const { board, onOwnConnection } = await startBoard();
  const writer = onOwnConnection();
  const poll = pollerOf(board);
  await board.create({ title: 'One' });
  await poll();

  const [written, seen] = [[], []];
  const writing = (async () => {
    while (written.length < 200) written.push((await writer.addComment('DRV-1', 'Hello')).id);
  })();
  while (written.length < 200) seen.push(...idsOf((await poll()).comments));
  await writing;
  seen.push(...idsOf((await poll()).comments));

  expect(seen).toEqual(written);
});

test('a poll of 1,000 issues reads only the one that changed', async () => {
  const { board, redis } = await startBoard();
  const poll = pollerOf(board);
  await times(1000, () => board.create({ title: 'Many', column: 'Ready' }));
  expect((await poll()).issues).toHaveLength(1000);
  const { id } = await board.update('DRV-500', { priority: 1 });
  await redis.config('RESETSTAT');

  expect(idsOf((await poll()).issues)).toEqual([id]);

  expect(Number(/total_commands_processed:(\d+)/.exec(await redis.info('stats'))[1])).toBeLessThan(10);
});

test('keys stay under the prefix, so boards can share a Redis', async () => {
  const { board, redis } = await startBoard();
  const { id } = await board.create({ title: 'One', column: 'Ready' });
  await board.ensureReceipt(id, (await board.addComment('DRV-1', 'Hello')).id);
  await board.ensureLink(id, { url: 'https://example.com', title: 'Link' });

  expect((await redis.keys('*')).filter((key) => !key.startsWith('test:board:'))).toEqual([]);
  expect(await new LocalBoard({ redis, prefix: 'other' }).cards()).toEqual([]);
});

test('after Redis is wiped, the new DRV-1 is a different issue', async () => {
  const { board, redis } = await startBoard();
  const old = await board.create({ title: 'One' });
  await redis.flushall();

  const fresh = await board.create({ title: 'One' });

  expect(fresh.identifier).toBe(old.identifier);
  expect((await board.poll(null, [old.id])).gone).toEqual([old.id]);
});

test('a Redis that is full or unreachable is an outage', async () => {
  const { board, redis } = await startBoard();
  await redis.config('SET', 'maxmemory', '1');
  await expect(board.create({ title: 'One' })).rejects.toThrow(Outage);
  expect(await redis.dbsize()).toBe(0);

  redis.disconnect();
  await expect(board.poll(null, [])).rejects.toThrow(Outage);
});
