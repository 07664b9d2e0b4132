import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { MIGRATIONS } from '../../../adapters/redis/format.ts';
import { createRepository, git } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { finish, textOf } from '../support/model.ts';
import { createWorld } from '../support/world.ts';
import { takeSample } from './sample.ts';

/** Each is what `takeSample` gave under one format. Samples are never edited. */
const folder = join(import.meta.dirname, 'formats');
const samples = readdirSync(folder).sort();

function repositoryFrom(bundle) {
  const repository = createRepository();
  const file = join(scratchDir(), 'sample.bundle');
  writeFileSync(file, bundle, 'base64');
  git(repository.path, 'fetch', file, '+refs/heads/*:refs/heads/*');
  return repository;
}

it('has a sample of the newest format, or else writes one to commit', async () => {
  const name = `${MIGRATIONS.length + 1}.json`;
  if (!samples.includes(name)) writeFileSync(join(folder, name), JSON.stringify(await takeSample(), null, 2));
  expect(samples).toContain(name);
});

it.each(samples)('opens the data of format %s whole, and goes on with its tasks', async (name) => {
  const sample = JSON.parse(readFileSync(join(folder, name), 'utf8'));
  const repository = repositoryFrom(sample.bundle);
  const world = await createWorld({ repository, script: () => finish(), settings: { retention: { days: 100_000 } } });
  const argument = (value) =>
    value.base64 ? Buffer.from(value.base64, 'base64') : value.replaceAll('$REPOSITORY', repository.path);
  for (const command of sample.commands) await world.redis.call(...command.map(argument));
  await world.start();

  for (const [path, reply] of Object.entries(sample.replies))
    expect(await world.api('GET', path), path).toMatchObject(reply);
  const { runs, usage } = await world.task('DRV-2');
  expect(runs).toMatchObject([
    {
      agent: 'builtin',
      model: 'scripted',
      outcome: 'delivered',
      usage: { ...usage, usd: expect.closeTo(usage.usd, 9) },
    },
  ]);
  await world.comment('DRV-1', 'Yes.');
  const { branch } = await world.reaches('DRV-1', 'review', 2);
  expect(textOf(world.model.requests[0])).toMatch(/Wrote unpushed\.txt.*Yes\./s);
  expect(repository.read(branch, 'unpushed.txt')).toBe('kept');
  await world.move('DRV-2', 'Merging');
  await world.reaches('DRV-2', 'done');
});
