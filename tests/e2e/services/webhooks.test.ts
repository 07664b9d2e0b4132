import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { until } from '../../support/until.ts';
import { ask, bash, call, deliver, held, newsIn, textOf, together } from '../support/model.ts';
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
    repository: { id: 1, full_name: github.repo },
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

async function asAgent(options) {
  const site = await withSecrets(options);
  Object.assign(site.settings.tracker.provider, { client_id: site.linear.clientId, client_secret: '$CLIENT_SECRET' });
  return { ...site, env: { ...site.env, CLIENT_SECRET: site.linear.clientSecret } };
}

test("Linear's agent panel: refusals, a delegation, actions, a question, a stop with no webhook, and the result", async () => {
  const steps = [{ text: 'Greet', status: 'in_progress' }];
  const beforeQuestion = held(ask('In which language?'));
  const cutShort = held(deliver);
  const script = [together(bash(`echo ${FORGE_SECRET}`), call('plan', { steps })), beforeQuestion, cutShort];
  const settings = { agent: { max_concurrent_agents: 1 }, permissions: { people: ['ada'] } };
  const world = await createWorld({ site: asAgent, script, settings });
  const { linear } = world;
  const { webhooks } = linear;
  linear.addTeam('OPS', 'Operations');
  await world.start();
  webhooks.url = `${world.origin()}/webhooks/linear`;
  const issue = linear.createIssue({ title: 'Add a greeting' }).identifier;
  const endOf = async (session, status) => {
    await until(() => linear.session(session).status === status);
    return linear.session(session).activities.at(-1).body;
  };

  const refused = linear.delegate(issue, { by: 'grace' });
  const elsewhere = linear.delegate(linear.createIssue({ title: 'Theirs', team: 'OPS' }).id, { by: 'ada' });
  expect(await endOf(refused, 'error')).toContain('permissions.people');
  expect(await endOf(elsewhere, 'error')).toContain('tracker.provider');
  expect((await world.api('GET', '/tasks')).tasks).toEqual([]);

  const session = linear.delegate(issue, { by: 'ada' });
  const shown = (type) => linear.session(session).activities.filter((each) => each.type === type);
  await until(() => linear.session(session).plan && shown('action').length > 0);
  expect(linear.session(session).activities[0].body).toMatch(/^Received/);
  expect(linear.session(session).plan).toEqual([{ content: 'Greet', status: 'inProgress' }]);
  expect(shown('action')).toMatchObject([{ action: 'bash', parameter: 'echo [redacted], plan' }]);
  await world.inColumn(issue, 'In Progress');
  beforeQuestion.release();
  expect(await endOf(session, 'awaitingInput')).toContain('In which language?');

  linear.prompt(session, 'In Welsh.', { by: 'ada' });
  expect(newsIn(await cutShort.reached)).toContain('In Welsh.');
  const address = webhooks.url;
  webhooks.url = null;
  linear.dropNextReply('agentActivityCreate');
  linear.stop(session, { by: 'ada' });
  await world.reaches(issue, 'stopped', 2);
  expect(await endOf(session, 'complete')).toContain('A person stopped it.');
  webhooks.url = address;
  await Promise.all(webhooks.sent.map((delivery) => webhooks.replay(delivery)));

  cutShort.release();
  linear.prompt(session, 'Go on.', { by: 'ada', isComment: false });
  const { pull_request } = await world.reaches(issue, 'review', 3);
  expect(await endOf(session, 'complete')).toContain(pull_request.url);
  expect(textOf(world.model.requests.at(-1)).match(/In Welsh\.|Go on\./g)).toEqual(['In Welsh.', 'Go on.']);
  expect([shown('elicitation').length, shown('response').length]).toEqual([1, 2]);
  expect([refused, elsewhere].map((each) => linear.session(each).activities.length)).toEqual([1, 1]);
  expect(await world.notices(issue)).toEqual([]);
  expect(await world.statuses(issue)).toEqual([expect.not.stringContaining('Withheld')]);
});
