import { expect, it } from 'vitest';
import { until } from '../../support/until.ts';
import { ask, bash, finish, textOf, write } from '../support/model.ts';
import { startWorld } from '../support/world.ts';

it('compresses ended runs, still reads them, and deletes only those of closed tasks', async () => {
  const script = [bash('seq 1 3000'), write('a.txt', 'kept\n'), ask('Go on?'), finish()];
  const world = await startWorld({ script, settings: { retention: { days: 1e-8 } } });
  const [waiting, canceled] = [await world.ready(), await world.ready()];
  const [{ id: kept }] = (await world.reaches(waiting, 'waiting')).runs;
  const [{ id: expired }] = (await world.reaches(canceled, 'waiting')).runs;
  const events = await world.events(kept);
  await world.move(canceled, 'Canceled');
  await world.reaches(canceled, 'canceled');

  // Every start tidies at once.
  await world.process.stop();
  await world.start();
  await until(async () => (await world.redis.keys('drover:journal:*')).length === 0);
  expect(await world.redis.hstrlen(`drover:run:${kept}`, 'journal')).toBeLessThan(JSON.stringify(events).length / 2);
  expect(await world.events(kept)).toEqual(events);
  expect(await world.api('GET', `/runs/${kept}/events?cursor=2&limit=2`)).toEqual({
    events: events.slice(2, 4),
    next: 4,
  });
  expect(await world.redis.keys(`*${expired}`)).toEqual([]);
  expect(await world.task(canceled)).toMatchObject({ phase: 'canceled' });

  await world.comment(waiting, 'Yes.');
  const { branch } = await world.reaches(waiting, 'review');
  expect(textOf(world.model.requests.at(-1))).toContain('2999\n3000');
  expect(world.repository.read(branch, 'a.txt')).toBe('kept');
  expect([await world.redis.keys('drover:packs:*'), await world.redis.hlen('drover:kept')]).toEqual([[], 0]);
});
