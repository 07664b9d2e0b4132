import { expect, it } from 'vitest';
import { bash, finish, write } from '../support/model.ts';
import { startWorld } from '../support/world.ts';
import { newsFor, noticesOnce, setPreReceiveHook, settles } from './support.ts';

const CI = '.github/workflows/ci.yml';

it('sends a denied path back, asks about a guarded one, and binds the approval to its content', async () => {
  const world = await startWorld({
    settings: { permissions: { paths: { secrets: 'deny' } } },
    script: [
      bash(`mkdir -p secrets .github/workflows; touch secrets/key code.txt WORKFLOW.md; echo one >${CI}`),
      finish(),
      bash('rm -r secrets'),
      finish(),
      bash('rm WORKFLOW.md'),
      finish(),
      write('code.txt', 'more\n'),
      finish(),
      write(CI, 'two\n'),
      finish(),
    ],
  });
  const { repository, model } = world;
  const issue = await world.ready();
  expect(await settles(world, issue, 'waiting')).toMatchObject({ reason_code: 'approval' });
  expect(newsFor(world)[2]).toMatch(/forbids changes.*secrets\/key/s);
  expect((await noticesOnce(world, issue, 1))[0]).toContain(`- change \`${CI}\`\n- change \`WORKFLOW.md\``);

  expect((await world.notices(issue))[0]).toMatch(/```diff\n(?!.*code\.txt).*\n\+one\n/s);

  await world.comment(issue, '@drover deny');
  await settles(world, issue, 'waiting', 2);
  expect(newsFor(world)[4]).toMatch(/denied this.*WORKFLOW\.md/s);
  expect((await noticesOnce(world, issue, 2))[1]).not.toContain('WORKFLOW.md');
  expect(repository.branches()).toEqual(['main']);

  await world.comment(issue, '@drover approve');
  const { branch } = await settles(world, issue, 'review', 3);
  expect(model.requests).toHaveLength(6);
  expect(repository.files(branch)).toEqual([CI, 'README.md', 'code.txt']);

  // A round that leaves the file alone needs no approval. One that changes it needs a new one.
  await world.review(issue, { verdict: 'request_changes', body: 'More code.' });
  await settles(world, issue, 'review', 4);
  expect(newsFor(world)[6]).not.toContain('added nothing');
  await world.review(issue, { verdict: 'request_changes', body: 'More CI.' });
  expect(await settles(world, issue, 'waiting', 5)).toMatchObject({ reason_code: 'approval' });
  expect(repository.read(branch, CI)).toBe('one');
});

it('with `push: ask` pushes only the very files that were approved', async () => {
  const world = await startWorld({
    settings: { permissions: { push: 'ask' } },
    script: [write('code.txt', 'one\n'), finish(), write('code.txt', 'two\n'), finish()],
  });
  const issue = await world.ready();
  await settles(world, issue, 'waiting');
  expect((await noticesOnce(world, issue, 1))[0]).toMatch(/- push `drover\/.*\n\+one\n.*Nothing has been pushed/s);

  // The approval is given, but that push fails, and the files have changed by the next one.
  setPreReceiveHook(world.repository, 'exit 1');
  await world.comment(issue, '@drover approve');
  expect(await settles(world, issue, 'waiting', 2)).toMatchObject({ reason_code: 'push_failed' });
  setPreReceiveHook(world.repository, 'exit 0');
  await world.comment(issue, 'Make it two.');
  expect(await settles(world, issue, 'waiting', 3)).toMatchObject({ reason_code: 'approval' });
  expect(world.repository.branches()).toEqual(['main']);

  await world.comment(issue, '@drover approve');
  const { branch } = await settles(world, issue, 'review', 4);
  expect(world.repository.read(branch, 'code.txt')).toBe('two');
  expect(world.model.requests).toHaveLength(4);
});
