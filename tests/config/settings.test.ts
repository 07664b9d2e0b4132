import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { calcPrice } from '@pydantic/genai-prices';
import { describe, expect, test } from 'vitest';
import { loadWorkflow } from '../../config/load.ts';
import { BUILT_IN_COLUMNS } from '../../core/issue.ts';
import { packageFile } from '../../support/package-files.ts';
import { ENV, load, loadClean, onlyError } from './workflow-files.ts';

test('a repository and a key are enough, and the rest has defaults', async () => {
  expect((await loadClean('')).settings).toEqual({
    tracker: { kind: 'local', columns: BUILT_IN_COLUMNS, requiredLabels: [] },
    pollIntervalMs: 5000,
    retentionMs: 30 * 24 * 3_600_000,
    proposalsPerWeek: 3,
    repos: [
      {
        url: '/srv/app.git',
        login: null,
        labels: [],
        forge: { kind: 'local' },
        base: null,
        setup: null,
        setupInputs: null,
        checks: [],
      },
    ],
    maxConcurrentAgents: 4,
    planApproval: false,
    agent: { kind: 'builtin', command: null, model: 'default', selfCheck: true },
    agents: {},
    mcp: {},
    models: {
      default: {
        name: expect.any(String),
        baseUrl: 'https://api.openai.com/v1',
        apiKey: { ref: '$OPENAI_API_KEY' },
        api: 'responses',
        contextWindow: null,
        price: null,
        timeoutMs: null,
        maxConcurrent: null,
        fallback: null,
        escalation: null,
      },
    },
    budget: {
      issueUsd: 10,
      dayUsd: 100,
      issueTokens: 20e6,
      dayTokens: 200e6,
      runSteps: 400,
      runMinutes: 60,
      rounds: 5,
    },
    sandbox: {
      kind: 'docker',
      image: null,
      cpus: 2,
      memoryBytes: 4 * 1024 ** 3,
      env: {},
      services: [],
      registries: [],
    },
    permissions: {
      network: ['setup'],
      tools: {},
      commands: {},
      paths: { '.github/workflows/**': 'ask', 'WORKFLOW.md': 'ask' },
      push: 'allow',
      people: [],
    },
    hooks: { afterCreate: null, beforeRun: null, afterRun: null, beforeRemove: null, timeoutMs: 60_000 },
    delivery: {
      author: { name: 'Drover', email: 'drover@users.noreply.invalid' },
      signOff: false,
      signingKey: null,
      repairs: 3,
    },
    notifyUrl: null,
    redis: { url: null, prefix: 'drover' },
    server: { host: '127.0.0.1', port: 4646, url: null, token: null },
  });
});

test('each key reaches its setting', async () => {
  const { settings } = await loadClean(`polling: { interval_ms: 50 }
agent: { kind: builtin, max_concurrent_agents: 2, plan_approval: true }
budget: { issue_usd: 1.5, day_usd: 2, issue_tokens: 3_000, day_tokens: 4e6, run_steps: 5, run_minutes: 0.5, rounds: 0 }
sandbox: { kind: host, image: "node:22", cpus: 0.5, memory: 1.5 GiB, env: { CI: true, EMPTY: "" } }
permissions:
  network: [setup, Example.com, "db.internal:5432", "*.example.org", "[::1]:8080"]
  paths: { WORKFLOW.md: deny, "db/**": ask }
  push: ask
  people: [ana]
hooks: { after_create: a, before_run: b, after_run: c, before_remove: d, timeout_ms: 7 }
delivery: { author: "Ana Ng <ana@example.com>", sign_off: true, repairs: 0 }
redis: { prefix: "{app}" }
server: { host: 0.0.0.0, port: 0 }`);
  expect(settings).toMatchObject({
    pollIntervalMs: 50,
    maxConcurrentAgents: 2,
    planApproval: true,
    budget: { issueUsd: 1.5, dayUsd: 2, issueTokens: 3000, dayTokens: 4e6, runSteps: 5, runMinutes: 0.5, rounds: 0 },
    sandbox: {
      kind: 'host',
      image: 'node:22',
      cpus: 0.5,
      memoryBytes: 1.5 * 1024 ** 3,
      env: { CI: 'true', EMPTY: '' },
    },
    permissions: {
      network: ['setup', 'example.com', 'db.internal:5432', '*.example.org', '[::1]:8080'],
      paths: { '.github/workflows/**': 'ask', 'WORKFLOW.md': 'deny', 'db/**': 'ask' },
      push: 'ask',
      people: ['ana'],
    },
    hooks: { afterCreate: 'a', beforeRun: 'b', afterRun: 'c', beforeRemove: 'd', timeoutMs: 7 },
    delivery: { author: { name: 'Ana Ng', email: 'ana@example.com' }, signOff: true, repairs: 0 },
    redis: { prefix: '{app}' },
    server: { host: '0.0.0.0', port: 0 },
  });
});

test.each(['linear-github.md', 'gitea.md', 'local.md'])('the example %s loads without a remark', async (name) => {
  const env = { ...ENV, LINEAR_API_KEY: 'linear-key', GITHUB_TOKEN: 'github-token', GITEA_TOKEN: 'gitea-token' };
  const { diagnostics, loaded } = await loadWorkflow(packageFile(`config/examples/${name}`), { env, offline: true });
  expect(diagnostics).toEqual([]);
  expect(loaded.workflow.settings.repos[0].checks).not.toEqual([]);
});

describe('tracker', () => {
  const linear = (columns, provider = 'team: ENG') =>
    `tracker: { kind: linear, provider: { ${provider} }, columns: { ${columns} } }`;

  test('Linear leaves unnamed roles unnamed, and keeps a slug that looks like a number', async () => {
    const { settings } = await loadClean(linear('ready: Todo, merging:', 'project_slug: 012e45678901, assignee: me'));
    expect(settings.tracker).toStrictEqual({
      kind: 'linear',
      team: null,
      projectSlug: '012e45678901',
      assignee: 'me',
      apiKey: { ref: '$LINEAR_API_KEY' },
      endpoint: 'https://api.linear.app/graphql',
      columns: { ready: 'Todo' },
      requiredLabels: [],
    });
  });

  test('Linear needs a scope and a ready column', async () => {
    expect(await onlyError(linear('ready: Todo', ''))).toContain('tracker.provider: Linear needs a team');
    expect(await onlyError(linear(''))).toContain('tracker.columns.ready: Name the column');
  });

  test('only a column that gives no command can have two roles', async () => {
    await loadClean(linear('ready: Todo, working: Doing, needs_input: doing, review: Doing'));
    expect(await onlyError(linear('ready: Todo, review: Shipped, done: shipped'))).toContain('both review and done');
    expect(await onlyError('tracker: { columns: { ready: In Progress } }')).toContain('columns.ready: "In Progress"');
  });

  test('a provider without a kind is pointed out', async () => {
    const { lines } = await load('tracker: { provider: { team: ENG } }');
    expect(lines).toEqual([expect.stringMatching(/warning: tracker.provider: .*kind: linear/)]);
  });
});

describe('repos', () => {
  const repoOf = async (fields) => (await loadClean(`repos: [{ ${fields} }]`)).settings.repos[0];
  const github = (apiUrl = 'https://api.github.com') => ({
    kind: 'github',
    repo: 'acme/app',
    apiUrl,
    token: { ref: '$GITHUB_TOKEN' },
  });

  test.each([
    ['url: "https://github.com/acme/app"', github()],
    ['url: "https://GitHub.com/acme/app.git/"', github()],
    ['url: "git@github.com:acme/app.git"', github()],
    ['url: "ssh://git@github.com:22/acme/app"', github()],
    ['url: "https://github.com/acme/app", forge: local', { kind: 'local' }],
    ['url: "https://github.com.example.com/acme/app"', { kind: 'local' }],
    ['url: "https://git.example.com/acme/app", forge: github', github('https://git.example.com/api/v3')],
    ['url: /srv/app, forge: { kind: github, repo: acme/app }', github()],
    [
      'url: /srv/app, forge: { kind: github, repo: acme/app, api_url: "http://127.0.0.1:1/" }',
      github('http://127.0.0.1:1'),
    ],
  ])('the forge of %s', async (fields, forge) => {
    expect((await repoOf(fields)).forge).toEqual(forge);
  });

  test("paths start from the file's folder, or from home", async () => {
    const { settings, file } = await loadClean('repos: [{ url: ../app }, { url: ~/app, labels: web }]');
    expect(settings.repos.map(({ url }) => url)).toEqual([join(dirname(file), '../app'), join(homedir(), 'app')]);
  });

  test.each([
    ['url: --version', 'url: A URL or host cannot start with "-"'],
    ['url: "ssh://-v/app"', 'url: A URL or host cannot start with "-"'],
    ['url: "git@-v:app"', 'url: A URL or host cannot start with "-"'],
    ['url: "ext::true"', "url: Git's ext::"],
    ['url: github.com/acme/app', 'url: Start this URL with https://'],
    ['url: "https://me:$TOKEN@example.com/app"', 'url: A variable is read only when it is the whole value'],
    ['url: "https://github.com/acme/app/tree/main"', 'forge.repo: The URL does not end in owner/name'],
    ['url: acme/app, forge: github', 'forge.repo: The URL does not end in owner/name'],
    ['url: /srv/app, base: -f', 'base: Expected the name of a branch'],
    ['url: /srv/app, checks: [a, { timeout_minutes: 1 }]', 'checks[1].run: Give the command'],
    ['base: main', 'url: Give the git URL'],
  ])('refuses %s', async (fields, expected) => {
    expect(await onlyError(`repos: [{ ${fields} }]`)).toContain(`2: error: repos[0].${expected}`);
  });

  test('only one goes without labels', async () => {
    expect(await onlyError('repos:\n  - url: /a\n  - { url: /b, labels: b }\n  - url: /c')).toContain(
      '5: error: repos[2]: Only one',
    );
  });

  test('text that looks like a number or a boolean stays as written', async () => {
    expect(await repoOf('url: /a, base: 1.10, checks: [true, { run: b, timeout_minutes: 0.05 }]')).toMatchObject({
      base: '1.10',
      checks: [
        { run: 'true', timeoutMs: 1_800_000 },
        { run: 'b', timeoutMs: 3000 },
      ],
    });
  });

  test.each([
    [['cd /', 'echo "$PWD" # where'], 0, '/\n'],
    [['false', 'false || echo late'], 1, ''],
    [['false # first', 'echo late'], 1, ''],
    [['echo one;', 'false'], 1, 'one\n'],
  ])('the setup list %j exits with %i', async (commands, status, stdout) => {
    const { setup } = await repoOf(`url: /a, setup: ${JSON.stringify(commands)}`);
    expect(spawnSync('sh', ['-c', setup], { encoding: 'utf8' })).toMatchObject({ status, stdout });
  });
});

describe('models', () => {
  const elsewhere = { OPENAI_BASE_URL: 'https://llm.example.com/v1/', DROVER_MODEL: 'other' };

  test('the model that a bare key implies has a known price', async () => {
    const { name } = (await loadClean('')).settings.models.default;
    const price = calcPrice({ input_tokens: 1000, output_tokens: 1000 }, name, { providerId: 'openai' });
    expect(price.total_price).toBeGreaterThan(0);
  });

  test('OPENAI_BASE_URL needs DROVER_MODEL, and no key', async () => {
    const keyless = (await loadClean('', { env: elsewhere })).settings.models.default;
    expect(keyless).toMatchObject({ name: 'other', baseUrl: 'https://llm.example.com/v1', api: 'chat', apiKey: null });
    const keyed = (await loadClean('', { env: { ...elsewhere, ...ENV } })).settings.models.default;
    expect(keyed.apiKey).toEqual({ ref: '$OPENAI_API_KEY' });
    expect(await onlyError('', { env: { ...elsewhere, DROVER_MODEL: '' } })).toContain('DROVER_MODEL must name');
  });

  test.each(['https://llm.example.com/v1', 'https://api.openai.com.example.com/v1', 'http://api.openai.com/v1'])(
    "OpenAI's key is not sent to %s",
    async (url) => {
      const { settings } = await loadClean(`models: { default: { name: m, base_url: "${url}" } }`);
      expect(settings.models.default).toMatchObject({ apiKey: null, api: 'chat' });
    },
  );

  test("another provider's key is not sent to OpenAI", async () => {
    const options = { env: { ...elsewhere, ...ENV } };
    expect(await onlyError('models: { small: m }', options)).toContain('models.small.api_key: This model is at OpenAI');
  });

  test('agent.model picks among the keys, and then no default is needed', async () => {
    const models = 'models: { big: { name: m, context_window: 9000, price: { input: 1, output: 2 } } }';
    const { settings } = await loadClean(`${models}\nagent: { model: Big }`, { env: {} });
    expect(settings.agent.model).toBe('big');
    expect(settings.models.big).toMatchObject({ contextWindow: 9000, price: { input: 1, cached: 1, output: 2 } });
    expect(await onlyError(`${models}\nagent: { model: bgi }`)).toContain(
      'Did you mean "big"? Valid choices: default, big.',
    );
  });

  test('half a price is refused', async () => {
    expect(await onlyError('models: { default: { name: m, price: { input: 1 } } }')).toContain('price.output');
  });
});
