import { expect, test } from 'vitest';
import { ENV, loadClean, onlyError } from './workflow-files.ts';

const linear = (keys) => `tracker: { kind: linear, provider: { team: ENG, ${keys} }, columns: { ready: Todo } }`;
const github = (keys) => `repos: [{ url: https://github.com/acme/app, forge: { ${keys} } }]`;

test('an OAuth application and a GitHub App take the place of the keys', async () => {
  const yaml = [linear('client_id: abc, client_secret: $SECRET'), github('app_id: $APP, private_key: $PEM')].join('\n');
  const { settings } = await loadClean(yaml, { env: { ...ENV, APP: '12' } });
  expect(settings.tracker.oauth).toEqual({ clientId: 'abc', clientSecret: { ref: '$SECRET' } });
  expect(settings.repos[0].forge.app).toEqual({ appId: '12', privateKey: { ref: '$PEM' }, installationId: null });
  expect(JSON.stringify(settings)).not.toMatch(/LINEAR_API_KEY|GITHUB_TOKEN/);
});

test('written ones are secrets', async () => {
  const app = github('app_id: Iv23abc, private_key: marker-key, installation_id: 7');
  const { settings, secrets } = await loadClean(`${linear('client_id: abc, client_secret: marker-secret')}\n${app}`);
  expect(settings.repos[0].forge.app).toMatchObject({ appId: 'Iv23abc', installationId: 7 });
  expect(JSON.stringify(settings)).not.toContain('marker');
  expect(secrets.values()).toEqual(expect.arrayContaining(['marker-key', 'marker-secret']));
});

test.each([
  [linear('client_id: abc'), 'provider.client_secret: OAuth needs both'],
  [linear('client_secret: $S'), 'provider.client_id: OAuth needs both'],
  [linear('client_id: abc, client_secret: $S, api_key: $K'), 'provider.api_key: Give either'],
  [github('app_id: 12'), 'forge.private_key: A GitHub App needs both'],
  [github('private_key: $PEM, installation_id: 7'), 'forge.app_id: A GitHub App needs both'],
  [github('app_id: my-app, private_key: $PEM'), "forge.app_id: Expected the app's number"],
  [github('app_id: 12, private_key: $PEM, token: $T'), 'forge.token: Give either'],
])('%s is refused', async (yaml, complaint) => {
  expect(await onlyError(yaml)).toContain(complaint);
});
