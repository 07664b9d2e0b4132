import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { until } from '../../support/until.ts';
import { deliver } from '../support/model.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { createWorld } from '../support/world.ts';

const FORGE_SECRET = 'secret-of-the-forge';

async function withSecrets(options) {
  const site = await linearAndGitHub(options);
  site.settings.tracker.provider.webhook_secret = '$LINEAR_HOOK';
  site.settings.repo.forge.webhook_secret = '$FORGE_HOOK';
  return { ...site, env: { ...site.env, LINEAR_HOOK: site.linear.webhooks.secret, FORGE_HOOK: FORGE_SECRET } };
}

test('with no poll to help, deliveries to a process that does not lead take an issue through review', async () => {
  const settings = { polling: { interval_ms: 3_600_000 }, server: { webhook_port: 0 } };
  const world = await createWorld({ site: withSecrets, script: deliver, settings });
  const { linear, github } = world;
  const blocker = linear.createIssue({ title: 'First' }).identifier;
  await world.start();
  await until(() => world.redis.exists('drover:cursor:linear'));
  const standby = await world.start({ role: 'control' });
  const [hooks] = /http:[^"]+\/webhooks/.exec(standby.stdout);
  linear.webhooks.url = `${hooks}/linear`;

  const issue = await world.ready({ blockedBy: [blocker] });
  await world.taskOnce(issue, ({ reason_code }) => reason_code === 'blocked');
  linear.move(blocker, 'Done');
  await world.reaches(issue, 'review', 1);

  await world.review(issue, { verdict: 'request_changes', body: 'Say it louder.' });
  const [{ number }] = github.pulls();
  const body = JSON.stringify({
    action: 'submitted',
    pull_request: { number },
    repository: { full_name: github.repo },
  });
  const headers = { 'x-hub-signature-256': `sha256=${createHmac('sha256', FORGE_SECRET).update(body).digest('hex')}` };
  const announceReview = () => fetch(`${hooks}/github`, { method: 'POST', body, headers });
  expect((await announceReview()).status).toBe(200);
  await world.reaches(issue, 'review', 2);

  await Promise.all([announceReview(), ...linear.webhooks.sent.map((delivery) => linear.webhooks.replay(delivery))]);
  linear.remove(issue);
  const { runs } = await world.reaches(issue, 'stopped');
  expect([runs.length, world.model.requests.length]).toEqual([2, 2]);
  expect((await fetch(new URL('/api/v1/tasks', hooks))).status).toBe(404);
});
