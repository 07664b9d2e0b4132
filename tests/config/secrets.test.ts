import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { loadWorkflow } from '../../config/load.ts';
import { Misconfiguration } from '../../core/errors.ts';
import { ENV, load, loadClean, onlyError, workflowText, writeWorkflow } from './workflow-files.ts';

test('settings say where each secret is, and never what it is', async () => {
  const env = {
    GH: 'marker-gh',
    NPM: 'marker-npm',
    DB: 'postgres://u:marker-db@db/app',
    REDIS_URL: 'redis://:marker-redis@r',
    UNUSED: 'other',
  };
  const { settings, secrets } = await loadClean(
    `tracker: { kind: linear, provider: { team: ENG, api_key: marker-linear }, columns: { ready: Todo } }
repos: [{ url: "https://me:marker%2Flogin@github.com/acme/app", forge: { token: $GH } }]
models: { default: { name: m, api_key: marker-model } }
sandbox: { env: { DATABASE_URL: $DB, MODE: test } }
permissions: { secrets: [$NPM, UNSET] }
notify: { url: "https://hooks.example.com/marker-hook" }
server: { token: marker-server }`,
    { env },
  );
  expect(JSON.stringify(settings)).not.toContain('marker');
  expect(settings.sandbox.env).toEqual({
    DATABASE_URL: { ref: '$DB' },
    MODE: 'test',
    NPM: { ref: '$NPM' },
    UNSET: { ref: '$UNSET' },
  });
  expect(settings.models.default.apiKey).toEqual({
    ref: 'models.default.api_key',
    audience: 'https://api.openai.com/v1',
  });
  expect(settings.repos[0].url).toBe('https://github.com/acme/app');
  expect(secrets.require(settings.repos[0].login)).toBe('me:marker%2Flogin');
  expect(secrets.require(settings.tracker.apiKey)).toBe('marker-linear');
  expect(secrets.require(settings.redis.url)).toBe(env.REDIS_URL);
  expect(secrets.values().sort()).toEqual(
    [
      ...['gh', 'npm', 'db', 'redis', 'linear', 'model', 'server'].map((name) => `marker-${name}`),
      ...[env.DB, env.REDIS_URL, 'https://hooks.example.com/marker-hook'],
      ...['me:marker%2Flogin', 'marker%2Flogin', 'marker/login'],
    ].sort(),
  );
});

test('a token in the place of the user is a secret, and the user of an ssh URL is not', async () => {
  const env = { ...ENV, URL: 'https://marker@example.com/app' };
  const { settings, secrets } = await loadClean('repos: [$URL, { url: "ssh://git@example.com/app", labels: a }]', {
    env,
  });
  expect(settings.repos).toMatchObject([
    { url: 'https://example.com/app', login: { ref: 'repos[0].url' } },
    { url: 'ssh://git@example.com/app', login: null },
  ]);
  expect(secrets.values()).toContain('marker');
});

test('a stored reference to a written secret follows its repository, and never gets the secret of another', async () => {
  const repo = (name, host = 'git.example.com') =>
    `{ url: "https://me:login-${name}@${host}/acme/${name}", labels: ${name}, forge: { kind: github, token: token-${name} } }`;
  const { settings } = await loadClean(`repos: [${repo('a')}, ${repo('b')}]`);
  const stored = [settings.repos[0].login, settings.repos[0].forge.token];
  const foundIn = async (...repos) => stored.map((await loadClean(`repos: [${repos}]`)).secrets.find);

  expect(await foundIn(repo('b'), repo('a'))).toEqual(['me:login-a', 'token-a']);
  expect(await foundIn(repo('b'))).toEqual([undefined, undefined]);
  expect(await foundIn(repo('a', 'other.example.com'))).toEqual([undefined, undefined]);
});

test('two entries for one repository keep their own logins', async () => {
  const { settings, secrets } = await loadClean(
    'repos: ["https://me:one@example.com/app", { url: "https://me:two@example.com/app", labels: b }]',
  );
  expect(settings.repos.map(({ login }) => secrets.require(login))).toEqual(['me:one', 'me:two']);
});

test("a model's written key changes with the file, but not with the provider", async () => {
  const modelAt = (host, key) =>
    loadClean(`models: { default: { name: m, base_url: "https://${host}", api_key: ${key} } }`);
  const { apiKey } = (await modelAt('old.example.com', 'first')).settings.models.default;

  expect((await modelAt('old.example.com', 'second')).secrets.require(apiKey)).toBe('second');
  const { secrets } = await modelAt('new.example.com', 'third');
  expect(() => secrets.require(apiKey)).toThrow('models.default.api_key held for https://old.example.com');
});

test('an unset or empty secret fails only when it is required, and names its variable', async () => {
  const { settings, secrets } = await loadClean('server: { token: $TOKEN }', { env: { ...ENV, TOKEN: '' } });
  expect(secrets.find(settings.server.token)).toBeUndefined();
  expect(() => secrets.require(settings.server.token)).toThrow(Misconfiguration);
  expect(() => secrets.require(settings.server.token)).toThrow('TOKEN is not set');
});

test.each([
  'server: { token: [marker] }',
  'server: { tokn: marker }',
  'server: { token:marker }',
  'server: { token marker }',
  'server:\n  token: *marker',
  'server:\n  token: !marker',
  'server:\n  token: |marker',
  'server:\n  token: "a" marker',
  'server:\n  token: "marker',
  'server: { token: a } marker',
  'sandbox: { env: { TOKEN=marker } }',
  'permissions: { secrets: [sk-marker] }',
  'notify: { url: marker }',
  'models: { default: { name: m, base_url: "https://me:marker@example.com" } }',
  'repos: ["ssh://me:marker@example.com/app"]',
  'repos: ["me:marker@example.com/app"]',
  'repos: ["https://me:12/marker@example.com/app"]',
])('the complaint about %j does not repeat the secret', async (yaml) => {
  const { lines } = await load(yaml);
  expect(lines).not.toEqual([]);
  expect(lines.join('\n')).not.toContain('marker');
});

test('other variables are read at load, but never in shell commands', async () => {
  const yaml = `server: { port: $PORT }
permissions: { people: [$WHO] }
repos: [{ url: /a/$WHO, setup: $WHO, checks: [$WHO, { run: $UNSET }] }]
hooks: { before_run: $WHO }`;
  expect((await loadClean(yaml, { env: { ...ENV, PORT: '80', WHO: 'ana' } })).settings).toMatchObject({
    server: { port: 80 },
    permissions: { people: ['ana'] },
    repos: [{ url: '/a/$WHO', setup: '$WHO', checks: [{ run: '$WHO' }, { run: '$UNSET' }] }],
    hooks: { beforeRun: '$WHO' },
  });
});

test.each(['server:\n  token: ', 'server:\n  host: ', 'sandbox:\n  env:\n    A: '])(
  'braces are refused in %j',
  async (key) => {
    expect(await onlyError(`${key}\${NAME}`)).toContain('without braces');
  },
);

test('a variable cannot be given two values', async () => {
  expect(await onlyError('sandbox: { env: { A: b } }\npermissions: { secrets: A }')).toContain('sandbox.env.A');
});

test('a .env is read as Windows saves it, loses to the environment, and stays out of it', async () => {
  const env = { PORT: '1' };
  const dotenv = '\ufeffOPENAI_API_KEY="from file"\r\n# note\r\nexport PORT=2\r\nONLY_IN_FILE=3\r\n';
  const { settings, secrets } = await loadClean('server: { port: $PORT }', { env, dotenv });
  expect(settings.server.port).toBe(1);
  expect(secrets.require(settings.models.default.apiKey)).toBe('from file');
  expect(env).toEqual({ PORT: '1' });
  expect(process.env.ONLY_IN_FILE).toBeUndefined();
});

test('a folder called .env is passed over', async () => {
  const file = writeWorkflow(workflowText(''));
  mkdirSync(join(dirname(file), '.env'));
  expect((await loadWorkflow(file, { env: ENV })).diagnostics).toEqual([]);
});

test('the address of a Redis with no password is not hidden from the agent', async () => {
  const { secrets } = await loadClean('', { env: { ...ENV, REDIS_URL: 'redis://localhost:6379' } });
  expect(secrets.values()).not.toContain('redis://localhost:6379');
});

test("an MCP server's address is a secret, unless it has no room for a key", async () => {
  const { settings, secrets } = await loadClean(
    `mcp:
  path: { url: "https://a.example.com/s/marker-path/mcp", headers: { X-Key: marker-header } }
  query: { url: $MCP_URL }
  plain: { url: "https://c.example.com/v1/mcp" }`,
    { env: { ...ENV, MCP_URL: 'https://b.example.com/mcp?key=marker-query' } },
  );
  const { path, query, plain } = settings.mcp;
  expect(JSON.stringify(settings)).not.toContain('marker');
  expect(secrets.require(path.secretUrl)).toBe('https://a.example.com/s/marker-path/mcp');
  expect(secrets.require(path.headers['X-Key'].secret)).toBe('marker-header');
  expect(secrets.values()).toContain(secrets.require(query.secretUrl));
  expect(plain).toEqual({ url: 'https://c.example.com/v1/mcp', headers: {} });
  expect(secrets.values()).not.toContain(plain.url);
});
