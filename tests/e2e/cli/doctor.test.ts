import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createKey } from '../../adapters/git/keys.ts';
import { hasDocker } from '../../support/docker.ts';
import { freePort } from '../../support/free-port.ts';
import { createRepository, git } from '../../support/repository.ts';
import { until } from '../../support/until.ts';
import { STDIO_SERVER, serve, startHttpServer } from '../../workers/agents/tools/mcp-servers.ts';
import { setPreReceiveHook } from '../runs/support.ts';
import { call, deliver } from '../support/model.ts';
import { boardPolls } from '../support/polls.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { createWorld, MODEL_KEY } from '../support/world.ts';

const REGISTRY_TOKEN = 'registry-token-of-the-test';
const obliging = (request) => (request.tools.includes('report') ? call('report', { status: 'ok' }) : deliver(request));
const serveRegistry = () =>
  serve(({ headers }, response) =>
    response.writeHead(headers.authorization === `Bearer ${REGISTRY_TOKEN}` ? 404 : 401).end(),
  );

async function worldWith(options) {
  const world = await createWorld({ site: linearAndGitHub, script: obliging, ...options });
  world.configure({ server: { port: await freePort() }, models: { default: { context_window: 100_000 } } });
  return world;
}

async function examine(world, ...flags) {
  const { status, stdout } = await world.command('doctor', '--json', ...flags);
  const { findings } = JSON.parse(stdout);
  const named = (wanted) => findings.filter((each) => each.status === wanted).map(({ name }) => name);
  const about = (wanted) =>
    findings.flatMap(({ name, ...rest }) => (name === wanted ? Object.values(rest) : [])).join('\n');
  return { status, stdout, named, about };
}

it.skipIf(!hasDocker)('passes a healthy set-up, changes nothing, and leaves the environment warm', async () => {
  const world = await worldWith({
    repository: createRepository({ 'mcp.cjs': STDIO_SERVER, '.gitignore': 'built\n' }),
    env: { REGISTRY_TOKEN },
  });
  const { linear, github, model, repository } = world;
  Object.assign(world.env, { LINEAR_SECRET: linear.clientSecret, APP_KEY: github.app.privateKey });
  world.configure({
    tracker: { provider: { client_id: linear.clientId, client_secret: '$LINEAR_SECRET' } },
    repos: [
      {
        ...world.settings.repo,
        forge: { ...world.settings.repo.forge, app_id: github.app.id, private_key: '$APP_KEY' },
        setup: 'touch built',
        checks: ['test -f built'],
      },
    ],
    agent: { max_concurrent_agents: 1 },
    models: { other: { name: 'claude', api: 'messages', base_url: model.url, api_key: '$MODEL_KEY' } },
    mcp: { inside: { command: 'node mcp.cjs' }, outside: { url: (await startHttpServer()).url } },
    sandbox: { kind: 'docker', memory: '256m', registries: [{ url: await serveRegistry(), token: '$REGISTRY_TOKEN' }] },
  });
  await world.ready();

  const { status, named, about } = await examine(world);
  expect([status, named('failed'), named('skipped')]).toEqual([0, [], ['Notifications', 'CI files']]);
  expect(named('warning')).toEqual(['Redis', 'Model other', 'Model other']);
  expect(about('Model other')).toMatch(/called a tool.*price is not known.*window is not known/s);
  expect([about('MCP inside'), about('MCP outside')].join()).toMatch(/4 tools.*1 tool/s);
  expect(about('Checks')).toMatch(/`test -f built` passed/);
  expect(model.requests.map(({ api }) => api)).toEqual(['chat', 'messages']);
  expect(linear.requests.filter(({ type }) => type === 'mutation')).toEqual([]);
  expect([repository.branches(), await world.redis.keys('*task*')]).toEqual([['main'], []]);

  const service = await world.start();
  await until(() => service.stdout.includes('Starting from the environment that was cached'));
  expect(service.stdout).not.toContain('Running setup');
  await world.reaches('ENG-1', 'review');
});

it.skipIf(!hasDocker)('reports many faults at once, each with its fix, and skips what they hide', async () => {
  const world = await worldWith({
    script: ({ model }) => (model === 'mute' ? { text: 'ok' } : { status: 400, message: `Not for ${MODEL_KEY}` }),
    githubOptions: { scopes: 'repo' },
    env: { REGISTRY_TOKEN: 'a-token-that-has-expired', SIGNING_KEY: 'no key at all' },
  });
  const [registry, broken] = [await serveRegistry(), await serve((_, response) => response.writeHead(500).end())];
  const gone = `http://127.0.0.1:${await freePort()}`;
  git(world.repository.path, 'config', 'http.receivepack', 'false');
  world.env.REDIS_URL = join(world.dir, 'no-redis.sock');
  world.configure({
    tracker: { columns: { review: 'In Reveiw', merging: 'Landing' } },
    repos: [
      { ...world.settings.repo, checks: ['true', 'echo "$GRANTED"; curl -s https://refused.invalid; exit 3'] },
      { url: createRepository().path, labels: ['a'], setup: 'echo no such package; false', checks: ['true'] },
      { url: `${gone}/app.git`, labels: ['b'] },
    ],
    models: {
      mute: { name: 'mute', base_url: world.model.url },
      keyless: { name: 'keyless', base_url: world.model.url, api_key: '$UNSET_KEY' },
    },
    agent: { max_concurrent_agents: 500 },
    mcp: { inside: { command: 'echo not installed >&2' }, outside: { url: broken } },
    sandbox: {
      kind: 'docker',
      env: { GRANTED: '$MODEL_KEY' },
      registries: [{ url: registry, token: '$REGISTRY_TOKEN' }],
    },
    delivery: { signing_key: '$SIGNING_KEY' },
    server: { port: Number(new URL(broken).port) },
  });

  const { status, stdout, named, about } = await examine(world);
  expect(status).toBe(1);
  expect(named('failed')).toEqual([
    ...['$UNSET_KEY', 'Signing key', 'Redis', 'Port', 'Board', 'Model default', 'Model mute', 'MCP outside'],
    ...[`Registry ${registry}`, 'Push', 'MCP inside', 'Checks', 'Setup', 'Fetch'],
  ]);
  expect(named('skipped')).toEqual([
    ...['Board account', 'Model keyless', 'Notifications', 'MCP inside', 'Checks'],
    ...['Push', 'Sandbox', 'Setup', 'MCP inside'],
  ]);
  expect(named('warning')).toEqual(expect.arrayContaining(['Memory', 'Forge account', 'CI files', 'Checks']));
  expect(about('Board')).toMatch(/"In Reveiw".*In Review.*"Landing"/s);
  expect(about('Checks')).toMatch(/`true` passed.*fails on the base.*\[redacted\]/s);
  expect(about('Setup')).toContain('no such package');
  expect(about('Network')).toContain('refused.invalid');
  expect(JSON.parse(stdout).findings.filter((each) => each.status === 'failed' && !each.fix)).toEqual([]);
  expect(stdout).not.toMatch(new RegExp(`${MODEL_KEY}|Drover itself failed`));
});

it('signing: warns before any run, and tells a bad workflow and a missing engine from that', async () => {
  const world = await worldWith();
  world.github.protect({ signatures: { main: 'ruleset' } });
  const { status, stdout } = await world.command('doctor');
  expect(status).toBe(0);
  expect(stdout).toMatch(/warn {2}Signatures .*only signed commits.*\n +Fix: Set `delivery.signing_key`/);
  expect(stdout).toMatch(/warn {2}Isolation.*warn {2}Board account +Drover acts as Owner/s);

  world.env.DOCKER_HOST = `unix://${world.dir}/no-engine.sock`;
  world.configure({ sandbox: { kind: 'docker' } });
  const { named } = await examine(world);
  expect(named('failed')).toEqual(['Docker']);
  expect(named('skipped')).toEqual(['Memory', 'Notifications', 'Sandbox', 'Setup', 'Checks']);

  writeFileSync(world.workflowFile, '---\nbudget: { issue_usd: lots }\n---\n');
  const bad = await examine(world);
  expect([bad.status, bad.about('Workflow')]).toEqual([2, expect.stringContaining('Line 2: budget.issue_usd')]);
});

it('--live leaves nothing behind, beside a running service, and after a failure or an interruption', async () => {
  const posts = [];
  const hook = await serve((request, response) => response.end(String(posts.push(request.method))));
  const world = await worldWith({ env: { SIGNING_KEY: createKey().text } });
  const { linear, github, repository } = world;
  world.configure({
    tracker: { provider: { assignee: 'ada' } },
    notify: { url: hook },
    delivery: { signing_key: '$SIGNING_KEY' },
  });
  await world.start();
  world.configure({ server: { port: Number(new URL(world.origin()).port) } });
  linear.beforeNext('issueDelete', () => boardPolls(world));
  const { status, about } = await examine(world, '--live');
  expect([status, about('Poll'), posts]).toEqual([0, expect.stringContaining('shows it in In Review'), ['POST']]);
  expect(about('Port')).toContain('Drover is running');
  expect(linear.issue('ENG-1')).toMatchObject({
    moves: ['In Progress', 'Needs Input', 'In Review'],
    comments: [{ body: 'A comment, edited.' }],
    trashed: true,
  });
  expect(github.pulls()).toMatchObject([{ draft: true, state: 'closed' }]);
  expect([repository.branches(), (await world.api('GET', '/tasks')).tasks]).toEqual([['main'], []]);

  const interrupted = world.command('doctor', '--live');
  linear.beforeNext('commentCreate', () => {
    interrupted.run.child.stdout.destroy();
    interrupted.run.child.kill('SIGINT');
  });
  expect(await interrupted).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/will be filed.*ENG-2 is in Backlog/s),
  });
  expect([linear.issue('ENG-2').trashed, github.pulls().length]).toEqual([true, 1]);

  linear.dropNextReply('issueCreate');
  setPreReceiveHook(repository, 'read old new ref; test "$new" != 0000000000000000000000000000000000000000');
  const failing = await examine(world, '--live');
  expect([failing.named('failed'), linear.issue('ENG-3').trashed]).toEqual([
    ['File an issue', 'Delete the branch'],
    true,
  ]);
  expect(failing.about('Delete the branch')).toContain(`The branch ${repository.branches()[0]} may be left behind`);
});
