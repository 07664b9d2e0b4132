import { expect, onTestFinished, test, vi } from 'vitest';
import { RenewedToken } from '../../../adapters/credentials/renewed-token.ts';
import { issueInstallationToken } from '../../../adapters/github/app.ts';
import { Misconfiguration, Outage } from '../../../core/errors.ts';
import { newPrivateKey } from '../../doubles/github/app.ts';
import { failureOf } from '../git/fixtures.ts';
import { githubWorld, withBranch } from './github-world.ts';

const MINUTE = 60_000;

function appForge({ github, connectWith, rateBudget }, changes = {}) {
  const { repo, apiUrl, app } = github;
  const defaults = {
    repo,
    apiUrl,
    rateBudget,
    appId: String(app.id),
    privateKey: app.privateKey,
    installationId: null,
  };
  const { source } = new RenewedToken(() => issueInstallationToken({ ...defaults, ...changes }));
  return connectWith({ token: source, isApp: true });
}

test('an app opens, replies, asks for review and merges as itself', async () => {
  const world = await withBranch();
  const { github, content, headSha, calls } = world;
  const forge = appForge(world);
  await forge.connect();
  await forge.ensurePullRequest(content);

  const reply = { key: 'answer', thread: null, body: 'Done.' };
  await forge.ensureReply(1, reply);
  await forge.ensureReply(1, reply);
  expect(github.pulls()[0].comments).toEqual([{ by: github.app.login, body: 'Done.' }]);

  // A person can have the app's name, and can copy its marker.
  github.comment(1, calls('issues/create-comment')[0].body.body, { by: 'drover-app' });
  expect(await forge.feedback(1)).toMatchObject([{ author: { name: 'drover-app' } }]);

  await forge.ensureReviewRequested(1, ['owner', github.app.login]);
  expect(github.pulls()[0].requestedReviewers).toEqual(['owner']);
  expect(await forge.ensureMerged(1, headSha, false)).toEqual({ kind: 'merged' });
  expect(calls('apps/create-installation-access-token')).toMatchObject([{ body: { repositories: ['app'] } }]);
});

test('concurrent calls share a token, which is renewed ahead of its own expiry and after a refusal', async () => {
  const world = await githubWorld({ tokenLifetimeMs: 20 * MINUTE });
  const { github } = world;
  const forge = appForge(world);
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const tokensAfter = async (ms) => {
    vi.setSystemTime(Date.now() + ms);
    await Promise.all([forge.connect(), forge.watch([1]), forge.connect()]);
    return github.app.tokens.issued.length;
  };

  expect([await tokensAfter(0), await tokensAfter(14 * MINUTE), await tokensAfter(2 * MINUTE)]).toEqual([1, 1, 2]);
  expect(github.requests.filter(({ status }) => status === 401)).toEqual([]);
  github.app.tokens.expireAll();
  expect(await tokensAfter(0)).toBe(3);
});

test('the key can be written in any of the usual ways, and a given installation is not looked up', async () => {
  const world = await githubWorld();
  const { privateKey: pem, installationId, tokens } = world.github.app;
  const base64 = Buffer.from(pem).toString('base64');
  const forms = [pem.replaceAll('\n', '\r\n'), pem.replaceAll('\n', '\\n'), base64, base64.replace(/.{76}/g, '$&\n')];
  for (const privateKey of forms) await appForge(world, { privateKey, installationId }).connect();
  expect(tokens.issued).toHaveLength(forms.length);
  expect(world.calls('apps/get-repo-installation')).toEqual([]);
});

test.each([
  ["another app's key", {}, () => ({ privateKey: newPrivateKey() }), 'does not accept forge.private_key'],
  ['a path in place of the key', {}, () => ({ privateKey: './app.pem' }), 'forge.private_key is not an RSA'],
  ['a wrong id', {}, () => ({ appId: '1' }), 'forge.app_id'],
  ['a wrong installation', {}, () => ({ installationId: 1 }), 'forge.installation_id'],
  ['a repository without the app', {}, () => ({ repo: 'acme/other' }), 'no working installation on acme/other'],
  ['an app that only reads', { appPermissions: { contents: 'read' } }, () => ({}), 'the contents and pull requests'],
])('connecting says what to change for %s', async (_what, options, changes, words) => {
  const error = await failureOf(appForge(await githubWorld(options), changes()).connect());
  expect(error).toBeInstanceOf(Misconfiguration);
  expect(`${error.message} ${error.fix}`).toContain(words);
});

test('an outage during sign-in ends by itself', async () => {
  const world = await githubWorld();
  const forge = appForge(world);
  world.github.setDown(true);
  expect(await failureOf(forge.connect())).toBeInstanceOf(Outage);
  world.github.setDown(false);
  await forge.connect();
});
