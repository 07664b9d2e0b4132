import { expect, test } from 'vitest';
import { load, loadClean, onlyError } from './workflow-files.ts';

const tracker = (kind, provider) => `tracker: { kind: ${kind}, provider: { ${provider} }, columns: { ready: ready } }`;
const GITEA = tracker('gitea', 'repo: acme/app, api_url: "https://git.example/code/", token: $BOT');
const ENTERPRISE = tracker(
  'github_project',
  'owner: acme, number: 7, api_url: "https://ghe.example/api/v3", app_id: 1, private_key: $PEM',
);
const forgeOf = async (board, repo) => (await loadClean(`${board}\nrepos: [${repo}]`)).settings.repos[0].forge;

test('where columns are labels, done is closed', async () => {
  expect((await loadClean(tracker('github', 'repo: acme/app, webhook_secret: $HOOK'))).settings.tracker).toEqual({
    kind: 'github',
    repo: 'acme/app',
    apiUrl: 'https://api.github.com',
    token: { ref: '$GITHUB_TOKEN' },
    webhookSecret: { ref: '$HOOK' },
    columns: { ready: 'ready', done: 'closed' },
    requiredLabels: [],
  });
});

test.each([
  [
    GITEA,
    'https://git.example/code/acme/web.git',
    { kind: 'gitea', repo: 'acme/web', apiUrl: 'https://git.example/code/api/v1', token: { ref: '$BOT' } },
  ],
  [GITEA, 'git@git.example:acme/web.git', { kind: 'gitea', repo: 'acme/web', token: { ref: '$BOT' } }],
  [
    ENTERPRISE,
    'https://ghe.example/acme/web',
    { kind: 'github', apiUrl: 'https://ghe.example/api/v3', app: { appId: '1' } },
  ],
])("a repository on the board's server signs in as the board does: %s, %s", async (board, url, forge) => {
  expect(await forgeOf(board, `"${url}"`)).toMatchObject(forge);
});

test("the board's token goes to no other server", async () => {
  expect(await forgeOf(GITEA, '"http://git.example/acme/app"')).toEqual({ kind: 'local' });
  expect(await forgeOf(GITEA, '{ url: "https://other.example/acme/app", forge: gitea }')).toMatchObject({
    apiUrl: 'https://other.example/api/v1',
    token: { ref: '$GITEA_TOKEN' },
  });
  const elsewhere = '{ url: "https://git.example/acme/app", forge: { api_url: "https://other.example" } }';
  expect(await forgeOf(GITEA, elsewhere)).toMatchObject({ token: { ref: '$GITEA_TOKEN' } });
});

test.each([
  [tracker('github', ''), 'tracker.provider.repo: Add this key'],
  [tracker('github_project', 'owner: acme'), 'tracker.provider.number: Add this key'],
  [tracker('gitea', 'repo: acme/app'), 'tracker.provider.api_url: Add this key'],
  ['repos: [{ url: /a, forge: { kind: gitea, repo: a/b } }]', 'forge.api_url: Add this key'],
  ['repos: [{ url: "https://g.example/a/b", forge: { kind: gitea, app_id: 1 } }]', 'Gitea has no apps'],
  ['server: { webhook_port: 4646 }', 'Give webhooks another port'],
])('refuses %s', async (yaml, message) => {
  expect(await onlyError(yaml)).toContain(message);
});

test("another board's key is named as ignored", async () => {
  const { lines } = await load(tracker('github', 'repo: acme/app, team: ENG'));
  expect(lines).toEqual([expect.stringContaining('tracker.provider.team: A github board ignores this key')]);
});

test("a change to Gitea's or Forgejo's own CI files asks first", async () => {
  const { settings } = await loadClean(`${GITEA}\nrepos: ["https://git.example/acme/app"]`);
  expect(settings.permissions.paths).toMatchObject({ '.gitea/workflows/**': 'ask', '.forgejo/workflows/**': 'ask' });
});
