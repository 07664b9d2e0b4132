import { expect, it } from 'vitest';
import { createRepository } from '../../support/repository.ts';
import { bash, finish, held, newsIn, write } from '../support/model.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { createWorld, startWorld } from '../support/world.ts';

const WORK = `
  git mv old.txt new.txt && git commit -qm Rename
  echo more >> new.txt; rm README.md
  echo 'echo ran' > run.sh; chmod +x run.sh
  echo built > out.log`;

it('a worker with no board key and an empty disk goes on where a killed one was', async () => {
  const look = held(bash('git log -1 --format=%s; cat new.txt; ./run.sh; ls | xargs'));
  const world = await createWorld({
    site: linearAndGitHub,
    repository: createRepository({ 'README.md': '# App\n', 'old.txt': 'text\n', '.gitignore': '*.log\n' }),
    script: [bash(WORK), look, finish()],
  });
  const startWorker = () => world.start({ role: 'worker', env: { LINEAR_API_KEY: undefined } });
  const [first] = await Promise.all([startWorker(), world.start({ role: 'control' })]);
  const issue = await world.ready();
  await look.reached;
  await first.stop('SIGKILL');
  look.release();
  await startWorker();

  const { branch } = await world.reaches(issue, 'review', 1);
  await world.inColumn(issue, 'In Review');
  const [, inFlight, repeated, last, ...others] = world.model.requests;
  expect(others).toEqual([]);
  expect(repeated.messages).toEqual([
    ...inFlight.messages,
    { role: 'user', text: expect.stringMatching(/background processes, ignored files.* are gone/) },
  ]);
  expect(newsIn(last)).toBe('Rename\ntext\nmore\nran\nnew.txt run.sh');
  expect(world.repository.files(branch)).toEqual(['.gitignore', 'new.txt', 'run.sh']);
  expect(world.github.pulls()).toHaveLength(1);
  expect(await world.notices(issue)).toEqual([expect.stringContaining('Ready for review')]);
});

it('two workflows share one Redis under different prefixes, and see nothing of each other', async () => {
  const settingsFor = (prefix) => ({ redis: { prefix }, agent: { max_concurrent_agents: 1 } });
  const slowStep = held(write('red.txt', 'Red\n'));
  const red = await startWorld({ settings: settingsFor('red'), script: [slowStep, finish()] });
  const blue = await startWorld({
    settings: settingsFor('blue'),
    script: [write('blue.txt', 'Blue\n'), finish()],
    env: { REDIS_URL: red.env.REDIS_URL },
  });

  // Red's one slot is taken all the while that blue works, on an issue with the same identifier.
  const issue = await red.ready({ title: 'Paint it red' });
  await slowStep.reached;
  expect(await blue.api('GET', '/tasks')).toMatchObject({ tasks: [] });
  expect(await blue.ready({ title: 'Paint it blue' })).toBe(issue);
  await blue.reaches(issue, 'review', 1);
  slowStep.release();

  for (const [color, world] of Object.entries({ red, blue })) {
    const { branch } = await world.reaches(issue, 'review', 1);
    await world.inColumn(issue, 'In Review');
    expect(world.repository.files(branch)).toEqual(['README.md', `${color}.txt`]);
    expect(world.model.requests).toHaveLength(2);
    expect(newsIn(world.model.requests[0])).toContain(`Paint it ${color}`);
    expect(await world.notices(issue)).toHaveLength(1);
  }
  const prefixes = (await red.redis.keys('*')).map((key) => key.split(':')[0]);
  expect(new Set(prefixes)).toEqual(new Set(['red', 'blue']));
});
