import { expect, test } from 'vitest';
import { writeFiles } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { until } from '../../support/until.ts';
import { bash, finish, held, newsIn, write } from '../support/model.ts';
import { drover } from '../support/process.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { createWorld } from '../support/world.ts';

/** Linear and GitHub, with Drover as an OAuth application on the one and an app on the other. */
async function asApps(options) {
  const site = await linearAndGitHub(options);
  const { linear, github, settings } = site;
  Object.assign(settings.tracker.provider, { client_id: linear.clientId, client_secret: '$CLIENT_SECRET' });
  Object.assign(settings.repo.forge, { app_id: github.app.id, private_key: '$APP_KEY' });
  const env = { CLIENT_SECRET: linear.clientSecret, APP_KEY: github.app.privateKey.replaceAll('\n', '\\n') };
  return { ...site, env };
}

const READ_BY_TYPE = {
  string: ['get'],
  hash: ['hgetall'],
  list: ['lrange', 0, -1],
  set: ['smembers'],
  zset: ['zrange', 0, -1],
  stream: ['xrange', '-', '+'],
  none: ['exists'],
};

async function allIn(redis) {
  const read = async (key) => {
    const [command, ...range] = READ_BY_TYPE[await redis.type(key)];
    return [key, await redis.call(command, key, ...range)];
  };
  return JSON.stringify(await Promise.all((await redis.keys('*')).map(read)));
}

/** The warnings and errors that a process has logged since it got going. */
const troubleIn = ({ stdout }) => stdout.slice(stdout.indexOf('Drover is running')).match(/"level":[456]0.*/g) ?? [];

test('rotation: the board token expires three times under concurrent calls, and no call fails', async () => {
  const world = await createWorld({ site: asApps });
  const { linear } = world;
  const control = await world.start({ role: 'control' });
  const issues = await Promise.all([1, 2, 3, 4].map(() => world.ready()));
  for (const issue of issues) await until(async () => (await world.statuses(issue)).length > 0);

  for (const round of [1, 2, 3]) {
    linear.beforeNext('reactionCreate', () => linear.tokens.expireAll());
    for (const issue of issues) linear.comment(issue, `Note ${round}`);
    const received = (issue) => linear.issue(issue).comments.filter(({ reactions }) => reactions.length > 0);
    await until(() => issues.every((issue) => received(issue).length === round));
  }
  expect(linear.tokens.issued).toHaveLength(4);
  expect(troubleIn(control)).toEqual([]);

  const message = `Bad tokens: ${linear.tokens.issued.join(' ')}`;
  linear.replaceNextReply('issues', { status: 500, body: { errors: [{ message }] } });
  await until(() => control.stdout.includes('Bad tokens'));
  expect(control.stdout + (await allIn(world.redis))).not.toMatch(new RegExp(`lin_oauth_|${linear.clientSecret}`));
});

test('short-token: tokens die during the run and again during its push, which succeeds with a fresh one', async () => {
  const leak = scratchDir();
  const firstStep = held(() => {
    writeFiles(leak, { token: world.github.app.tokens.issued.at(-1) });
    return bash(`echo "seen: $(cat ${leak}/token)"`);
  });
  const world = await createWorld({ site: asApps, script: [firstStep, write('greeting.txt', 'Hello\n'), finish()] });
  const { github, repository } = world;
  const { tokens } = github.app;
  const control = await world.start({ role: 'control' });
  const worker = await world.start({ role: 'worker', env: { CLIENT_SECRET: '' } });

  const issue = await world.ready();
  await firstStep.reached;
  tokens.expireAll();
  github.beforeNext('/git-receive-pack', () => tokens.expireAll());
  firstStep.release();

  const { branch } = await world.reaches(issue, 'review', 1);
  expect(repository.read(branch, 'greeting.txt')).toBe('Hello');
  expect(github.pulls()).toMatchObject([{ branch }]);
  // Control's at its start and for the pull request, and the worker's to clone, to begin the push and to end it.
  expect(tokens.issued).toHaveLength(5);
  expect([...troubleIn(control), ...troubleIn(worker)]).toEqual([]);

  const stored = await allIn(world.redis);
  expect(newsIn(world.model.requests[1])).toBe('seen: [redacted]');
  expect(control.stdout + worker.stdout + stored).not.toMatch(/ghs_|PRIVATE KEY/);
});

test('a wrong client secret stops the start, and is named', async () => {
  const world = await createWorld({ site: asApps, env: { CLIENT_SECRET: 'not-the-secret' } });
  const args = ['start', world.workflowFile, '--port', '0', '--data-dir', scratchDir()];
  const { status, stderr } = await drover(args, { env: world.env });
  expect(status).toBe(2);
  expect(stderr).toContain('tracker.provider.client_secret');
});
