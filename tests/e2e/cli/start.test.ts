import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { scratchDir } from '../../support/scratch.ts';
import { until } from '../../support/until.ts';
import { bash, finish, write } from '../support/model.ts';
import { drover, spawnDrover } from '../support/process.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { API_TOKEN, createWorld, MODEL_KEY, startWorld } from '../support/world.ts';

function startOnce(world, { env = {}, port = 0 } = {}) {
  return drover(['start', world.workflowFile, '--port', String(port)], { env: { ...world.env, ...env } });
}

describe('typo: start-up names it and lists the valid choices', () => {
  it.each([
    ['key', { env: { LINEAR_API_KEY: 'lin_api_wrong' } }, /tracker\.provider\.api_key/],
    ['missing key', { env: { LINEAR_API_KEY: '' } }, /LINEAR_API_KEY is not set/],
    ['token', { env: { GITHUB_TOKEN: 'ghp_wrong_token' } }, /forge\.token/],
    ['model key', { env: { MODEL_KEY: '' } }, /MODEL_KEY is not set/],
    ['team', { settings: { tracker: { provider: { team: 'EGN' } } } }, /EGN.*Valid choices: .*ENG/s],
    ['column', { settings: { tracker: { columns: { ready: 'To-do' } } } }, /To-do.*"Todo".*In Review.*Backlog/s],
    [
      'config key',
      { settings: { permissions: { netwrok: [] } } },
      /:\d+: error: permissions\.netwrok.*"network".*people/s,
    ],
    ['template variable', { prompt: 'Fix {{ issue.titel }}' }, /titel.*"title".*description/s],
  ])('a wrong %s', async (_, options, message) => {
    const world = await createWorld({ site: linearAndGitHub, ...options });
    const issue = await world.ready();
    const { status, stdout, stderr } = await startOnce(world);
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(message) });
    expect(stdout + stderr).not.toMatch(/lin_api_|ghp_/);
    expect(await world.card(issue)).toMatchObject({ column: 'Ready', comments: [] });
  });
});

describe('drover start', () => {
  it("asks a worker for the forge's token, and not for the board's key", async () => {
    const world = await createWorld({ site: linearAndGitHub, env: { LINEAR_API_KEY: '', GITHUB_TOKEN: '' } });
    await expect(world.start({ role: 'worker' })).rejects.toThrow(/^[^\n]*GITHUB_TOKEN is not set/);
  });

  it('says what to do about a port in use, and a Redis that is not there', async () => {
    const world = await createWorld();
    const other = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => other.close());
    await once(other, 'listening');
    expect(await startOnce(world, { port: other.address().port })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/another program is using that port.*--port/s),
    });
    expect(await startOnce(world, { env: { REDIS_URL: join(world.dir, 'none.sock') } })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/Redis at .*none\.sock cannot be reached.*REDIS_URL/s),
    });
  });

  it('keeps its board and its token in a private Redis, through a kill and a stop', async () => {
    const world = await createWorld({ settings: { server: null } });
    const dataDir = scratchDir();
    const start = async () => {
      const args = ['start', world.workflowFile, '--port', '0', '--data-dir', dataDir];
      const run = spawnDrover(args, { env: { ...world.env, REDIS_URL: '' } });
      // The server outlives a killed Drover by design, so the last one is asked to stop.
      onTestFinished(() => run.stop());
      const [, origin, token] = await until(() => /running\. (http:\S+)\/\?token=([\w-]+)/.exec(run.stdout));
      const issues = (body) =>
        fetch(`${origin}/api/v1/board/issues`, {
          method: body && 'POST',
          body,
          headers: { authorization: `Bearer ${token}` },
        });
      return { run, token, issues };
    };

    const first = await start();
    await first.issues('{"title": "Remember me"}');
    await first.run.stop('SIGKILL');
    const second = await start();
    expect(await second.run.stop()).toBe(0);
    expect(existsSync(join(dataDir, 'redis', 'redis.sock'))).toBe(false);
    const third = await start();

    expect((await (await third.issues()).json()).issues).toMatchObject([{ title: 'Remember me' }]);
    expect([second.token, third.token, readFileSync(join(dataDir, 'token'), 'utf8')]).toEqual(
      Array(3).fill(first.token),
    );
  });

  it('logs JSON with the issue and the run on each line, and no secret', async () => {
    const granted = 'a-granted-secret-value';
    const world = await startWorld({
      env: { NPM_TOKEN: granted },
      settings: { permissions: { secrets: ['NPM_TOKEN'] }, hooks: { after_run: 'echo "$NPM_TOKEN"; false' } },
      script: [bash('echo "granted: $NPM_TOKEN"'), write('a.txt', 'a'), finish()],
    });
    const issue = await world.ready();
    const { runs } = await world.reaches(issue, 'review');
    const events = JSON.stringify(await world.events(runs[0].id));
    expect(await world.process.stop()).toBe(0);

    const { stdout, stderr } = world.process;
    const lines = stdout.trim().split('\n').map(JSON.parse);
    const ofTask = lines.slice(lines.findIndex(({ msg }) => msg.startsWith('Drover is running')) + 1, -1);
    expect(ofTask.length).toBeGreaterThan(5);
    for (const line of ofTask) expect(line).toMatchObject({ issue, run: runs[0].id });
    expect(stdout).toContain('isolates nothing');
    expect(stdout).toContain('[redacted]');
    expect(events).toContain('granted: [redacted]');
    for (const secret of [granted, MODEL_KEY, API_TOKEN]) expect(stdout + stderr + events).not.toContain(secret);
  });
});
