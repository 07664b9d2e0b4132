import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchDir } from '../../support/scratch.ts';
import { bash, finish, write } from '../support/model.ts';
import { startWorld } from '../support/world.ts';
import { newsFor, noticesOnce, recorded, setPreReceiveHook, settles } from './support.ts';

it('silence: clone, setup, model, checks and push each fail with one comment, and a retry goes on', async () => {
  const mended = join(scratchDir(), 'mended');
  let hasCredit = false;
  const world = await startWorld({
    repo: {
      setup: `test -e ${mended} || { echo 'the compiler is missing'; exit 3; }`,
      checks: ['cat greeting.txt; grep -q Hello greeting.txt'],
    },
    settings: { delivery: { repairs: 0 } },
    script: [
      () => (hasCredit ? write('greeting.txt', 'Helo\n') : { status: 402, message: 'No credit is left.' }),
      finish(),
      write('greeting.txt', 'Hello\n'),
      finish(),
    ],
  });
  const { repository, model } = world;
  renameSync(repository.path, `${repository.path}.away`);
  const issue = await world.ready();

  let runs = 0;
  async function failsWith(code, words, mend) {
    expect(await settles(world, issue, 'waiting', ++runs)).toMatchObject({ reason_code: code, pull_request: null });
    const notices = await noticesOnce(world, issue, runs);
    expect(notices).toHaveLength(runs);
    expect(notices.at(-1)).toMatch(words);
    expect(notices.at(-1)).toContain('`@drover retry`');
    mend();
    await world.comment(issue, '@drover retry');
  }
  await failsWith('clone_failed', /Git cannot use .*app\.git.*`repos\[\]\.url`/s, () =>
    renameSync(`${repository.path}.away`, repository.path),
  );
  await failsWith('setup_failed', /`setup` command failed.*compiler is missing.*status 3.*Correct `setup`/s, () =>
    writeFileSync(mended, ''),
  );
  await failsWith('model_failed', /run out of credit.*Add credit/s, () => {
    hasCredit = true;
  });
  await failsWith('checks_failed', /nothing was pushed.*Helo.*work is kept/s, () =>
    setPreReceiveHook(repository, 'echo "No pushes on Fridays" >&2; exit 1'),
  );
  await failsWith('push_failed', /refused the push.*No pushes on Fridays.*Meet the rule/s, () => {
    expect(repository.branches()).toEqual(['main']);
    expect(model.requests).toHaveLength(5);
    setPreReceiveHook(repository, 'exit 0');
  });

  const { branch, verification } = await settles(world, issue, 'review', ++runs);
  expect(verification).toBe('passed');
  expect(model.requests).toHaveLength(5);
  const [, refused, retried] = await recorded(world, issue, 'committed');
  expect([refused.sha, retried.sha]).toEqual([repository.head(branch), repository.head(branch)]);
});

it('idle-success: an agent that finishes with no diff opens nothing, explains once, and waits', async () => {
  const world = await startWorld({
    script: [
      bash('echo draft >notes.txt && git add . && git commit -m Draft && git rm -q notes.txt'),
      finish('It greets people already.'),
      finish('There is still nothing to do.'),
    ],
  });
  const issue = await world.ready();
  expect(await settles(world, issue, 'waiting')).toMatchObject({ reason_code: 'no_changes', pull_request: null });
  expect(await noticesOnce(world, issue, 1)).toEqual([expect.stringContaining('It greets people already.')]);

  await world.comment(issue, '@drover retry');
  await settles(world, issue, 'waiting', 2);
  expect(await noticesOnce(world, issue, 2)).toEqual([
    expect.stringContaining('It greets people already.'),
    expect.stringContaining('There is still nothing to do.'),
  ]);
  expect(newsFor(world)).toHaveLength(3);
  expect(newsFor(world)[2]).toContain('A person asked you to go on');
  expect(world.repository.branches()).toEqual(['main']);
});
