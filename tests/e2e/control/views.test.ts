import { createHmac } from 'node:crypto';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, it } from 'vitest';
import { until } from '../../support/until.ts';
import { ask, call, finish, held, together, write } from '../support/model.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { API_TOKEN, startWorld } from '../support/world.ts';

/** The description lets a reply have further fields. Here that would hide one that it lacks. */
const closed = (schema) =>
  JSON.parse(JSON.stringify(schema), (_, value) =>
    value?.type === 'object' && value.properties ? { additionalProperties: false, ...value } : value,
  );

/** A client made from the served description, which holds each reply to it. */
async function clientOf(world) {
  const ajv = new Ajv2020({ validateFormats: false });
  const operations = Object.entries((await world.api('GET', '/openapi.json')).paths).flatMap(([path, item]) =>
    Object.entries(item).map(([method, operation]) => ({ path, method: method.toUpperCase(), ...operation })),
  );
  const unused = new Set(operations.map(({ operationId }) => operationId));
  async function send(id, parameter?, body?, headers = {}) {
    const { path, method, responses } = operations.find(({ operationId }) => operationId === id);
    const response = await fetch(world.origin() + path.replace(/\{\w+\}/, parameter), {
      method,
      headers: { authorization: `Bearer ${API_TOKEN}`, ...headers },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) return { status: response.status, ...(await response.json()).error };
    unused.delete(id);
    const type = response.headers.get('content-type').split(';')[0];
    const reply = await (type === 'application/json' ? response.json() : response.text());
    const matches = ajv.compile(closed(responses[response.status].content[type].schema));
    expect.soft(matches(reply) || matches.errors, id).toBe(true);
    return reply;
  }
  return { send, unused };
}

it('shows a task from its card to its merge, with every reply as it is described', async () => {
  const first = held(ask('Which <b>language</b>?'));
  const plan = call('plan', { steps: [{ text: 'Greet', status: 'done' }] });
  const world = await startWorld({
    script: [
      plan,
      first,
      together(write('hello.txt', 'Hallo\n'), finish()),
      together(write('hello.txt', 'Hej\n'), finish()),
    ],
    repo: { checks: ['cat hello.txt'] },
  });
  const { send, unused } = await clientOf(world);
  const { identifier: issue } = await send('createIssue', '', { title: 'Greet' });
  await send('updateIssue', issue, { column: 'Ready' });
  await first.reached;
  const [{ id: run }] = (await world.reaches(issue, 'running')).runs;
  expect(await send('getOverview')).toMatchObject({
    workers: [{ runs: [{ id: run, identifier: issue }] }],
    polled_at: expect.any(String),
  });
  const session = { session_id: run, turn_count: 1, last_message: 'plan' };
  expect(await send('getSymphonyState')).toMatchObject({ counts: { running: 1, retrying: 0 }, running: [session] });
  expect(await send('getSymphonyIssue', issue)).toMatchObject({ status: 'running', running: session });
  expect(await send('getSymphonyIssue', 'DRV-99')).toMatchObject({ status: 404, code: 'issue_not_found' });
  expect(await send('getPull', issue)).toMatchObject({ status: 404, code: 'no_pull_request' });

  first.release();
  await world.reaches(issue, 'waiting');
  expect(await send('getTask', issue)).toMatchObject({
    question: 'Which <b>language</b>?',
    plan: [{ text: 'Greet', status: 'done' }],
    runs: [{ purpose: 'work', state: 'ended', outcome: 'asked', steps: 4, model: 'scripted' }],
  });
  await send('createComment', issue, { body: 'German.' });
  await world.reaches(issue, 'review', 2);
  expect((await send('getConversation', issue)).messages).toContainEqual(
    expect.objectContaining({ from: 'person', body: 'German.' }),
  );
  const edits = (await world.events((await world.task(issue)).runs[1].id)).flatMap(({ data }) => data.diff ?? []);
  expect(edits).toEqual([
    { patch: expect.stringMatching(/^diff --git a\/hello.txt.*\n\+Hallo\n$/s), truncated: false },
  ]);
  const old = await send('getPull', issue);
  expect(old).toMatchObject({
    forge: 'local',
    verification: 'passed',
    checks: [{ output: expect.stringContaining('Hallo') }],
  });

  const comments = [{ path: 'hello.txt', line: 1, body: 'Swedish, after all.' }];
  await send('createReview', issue, { verdict: 'request_changes', comments });
  const { pull_request } = await world.reaches(issue, 'review', 3);
  expect(await send('mergePull', issue, { head_sha: old.head_sha })).toMatchObject({ status: 409, code: 'head_moved' });
  expect(await send('mergePull', issue, { head_sha: pull_request.head_sha })).toEqual({ merged: true });
  await world.inColumn(issue, 'Done');
  expect(JSON.stringify(world.model.requests)).not.toContain('diff --git');
  expect(await send('getLocalPull', 1)).toMatchObject({
    identifier: issue,
    state: 'merged',
    reviews: [{ comments }],
    checks: [{ output: expect.stringContaining('Hej') }],
  });
  expect((await send('getDiff', issue)).files).toMatchObject([{ path: 'hello.txt', patch: '@@ -0,0 +1 @@\n+Hej\n' }]);
  expect(await send('getMetrics')).toMatch(/^drover_workers 1$.*^drover_runs_total\{outcome="delivered"\} 2$/ms);

  const problems = async () => (await send('getOverview')).workflow_errors;
  world.configure({ budget: { day_usd: 'plenty' } });
  await until(async () => (await problems()).length > 0);
  expect(await problems()).toMatchObject([{ key: 'budget.day_usd', line: expect.any(Number) }]);
  world.configure({ budget: { day_usd: 5 } });
  await until(async () => (await problems()).length === 0);

  await send('sendCommand', issue, { command: 'status' });
  for (const id of ['getRun', 'listEvents']) await send(id, run);
  for (const id of [...unused]) await send(id, issue);
  // The built-in board sends no webhook, so the next test holds that one.
  expect([...unused]).toEqual(['receiveWebhook']);
});

it('shows work on Linear and GitHub while neither API answers', async () => {
  const world = await startWorld({
    site: linearAndGitHub,
    script: [together(write('hello.txt', 'Hello\n'), finish('Greeted.'))],
    settings: { polling: { interval_ms: 3_600_000 }, tracker: { provider: { webhook_secret: 'hook-secret' } } },
  });
  const { send } = await clientOf(world);
  await until(async () => (await send('getOverview')).polled_at);
  const delivery = { type: 'Project', webhookTimestamp: Date.now() };
  const signature = createHmac('sha256', 'hook-secret').update(JSON.stringify(delivery)).digest('hex');
  expect(await send('receiveWebhook', 'linear', delivery, { 'linear-signature': signature })).toEqual({ ok: true });
  const issue = await world.ready({ labels: ['docs'] });
  await world.comment(issue, 'Be brief.');
  await send('refresh');
  const { pull_request } = await world.reaches(issue, 'review');
  await world.inColumn(issue, 'In Review');
  await send('refresh');
  const card = await until(async () => {
    const { columns } = await send('getBoard');
    return columns.find(({ role }) => role === 'review').cards[0];
  });
  expect(card).toMatchObject({ identifier: issue, labels: ['docs'], url: expect.stringContaining(issue) });
  const { rate_limits } = await send('getOverview');
  expect(new Set(rate_limits.map(({ service }) => service))).toEqual(new Set(['Linear', 'GitHub']));

  // A new process has an empty mirror.
  await world.process.stop();
  await world.start({ role: 'control' });
  world.linear.setDown(true);
  world.github.rateLimit(3_600_000);
  expect((await send('getConversation', issue)).messages).toMatchObject([
    { from: 'person', body: expect.stringContaining('Be brief.') },
    { from: 'drover', body: 'Greeted.' },
  ]);
  expect(await send('getPull', issue)).toMatchObject({
    forge: 'github',
    url: pull_request.url,
    checks: [{ result: 'passed' }],
  });
  expect((await send('getDiff', issue)).files).toMatchObject([{ path: 'hello.txt', status: 'added', additions: 1 }]);
  expect((await send('getOverview')).workers).toEqual([]);
});
