import { describe, expect, it, vi } from 'vitest';
import { redisRateBudget } from '../../../adapters/redis/rate-budget.ts';
import { actionOf } from '../../../core/run/action.ts';
import { eventView } from '../../../services/insight/views/run.ts';
import { BEARER, openApi } from './support.ts';

const QUEUED = { phase: 'queued', hold: null };
const RUNNING = { phase: 'running' };
const WORKING = { stage: 'working', plan: null, outage: null };
const WORKER = { host: 'box', pid: 7, isWorker: true, startedAt: 0, problems: [] };

function modelCall(model, command, ms = 1500) {
  const message = { text: '', toolCalls: [{ id: 'c', name: 'bash', arguments: JSON.stringify({ command }) }] };
  const usage = { inputTokens: 100, cachedTokens: 40, outputTokens: 10 };
  return { type: 'model_call', data: { model, message, usage, usd: 0.25, ms } };
}

const filled = ({ columns }) =>
  Object.fromEntries(
    columns.filter(({ total }) => total > 0).map(({ name, cards }) => [name, cards.map((card) => card.identifier)]),
  );

describe('the board', () => {
  it('is bounded, searched and sorted, and reads again only the tasks that have changed', async () => {
    const { put, get, tasks, app } = await openApi();
    await Promise.all(Array.from({ length: 250 }, (_, index) => put(index + 10, QUEUED)));
    await put(1, { phase: 'done' }, { issue: { column: 'Shipped', closed: 'done', updatedAt: 1 } });
    await put(2, { phase: 'done' }, { issue: { column: 'Shipped', closed: 'done', updatedAt: 2 } });
    await put(3, QUEUED, { issue: { priority: null, title: 'Add a logo' } });
    await put(4, QUEUED);
    await tasks.observe('id-4', { gone: true });
    const board = await get('/board?limit=2');
    expect(filled(board)).toEqual({ Ready: ['ENG-10', 'ENG-11'], Shipped: ['ENG-2', 'ENG-1'] });
    expect([board.columns[0].total, board.columns.at(-1).role]).toEqual([251, 'done']);
    expect(filled(await get('/board?q=LOGO+auth'))).toEqual({ Ready: ['ENG-3'] });

    const etag = (await app.request('/api/v1/board', { headers: BEARER })).headers.get('etag');
    const ask = async () =>
      (await app.request('/api/v1/board', { headers: { ...BEARER, 'if-none-match': etag } })).status;
    const load = vi.spyOn(tasks, 'load');
    expect([await ask(), load.mock.calls]).toEqual([304, []]);
    await put(11, RUNNING, { issue: { column: 'in progress' } });
    load.mockClear();
    expect([await ask(), load.mock.calls]).toEqual([200, [['id-11']]]);
    expect(filled(await get('/board'))['in progress']).toEqual(['ENG-11']);
  });

  it('shows built-in cards that have no task, and forgets what an emptied store has lost', async () => {
    const { board, put, get, redis } = await openApi({ hasBoard: true });
    await board.create({ title: 'An idea' });
    const card = await board.create({ title: 'Work', column: 'Ready' });
    await put(2, QUEUED, { issue: card });
    await board.update('DRV-2', { title: 'Renamed' });
    expect((await get('/board')).columns.slice(0, 2)).toMatchObject([
      { name: 'Backlog', role: null, cards: [{ title: 'An idea', task: null }] },
      { name: 'Ready', role: 'ready', cards: [{ title: 'Renamed', task: { reason_code: 'slot' } }] },
    ]);

    await redis.flushall();
    await put(1, { phase: 'review' }, { issue: await board.create({ title: 'Anew', column: 'In Review' }) });
    expect(filled(await get('/board'))).toEqual({ 'In Review': ['DRV-1'] });
    expect((await get('/overview')).tasks).toMatchObject({ queued: 0, review: 1 });
  });
});

describe('the overview', () => {
  it("follows a worker's runs, and puts them back in the queue when it falls silent", async () => {
    const { put, get, runs, monitor, redis, tasks } = await openApi();
    await put(1, RUNNING, { run: 'one' });
    await put(2, QUEUED, { run: 'two' });
    await monitor.beat(WORKER);
    const lease = await runs.claim('one');
    await lease.write({ progress: WORKING });
    expect(await get('/overview')).toMatchObject({
      workers: [{ host: 'box', runs: [{ id: 'one', identifier: 'ENG-1' }] }],
      queue: { waiting: 1, active: 1, limit: 4 },
      running: [{ latest_action: null }],
    });
    await lease.write({ events: [modelCall('any', 'npm  test\n')] });
    expect((await get('/overview')).running[0].latest_action.text).toBe('bash: npm test');
    await tasks.setPaused(true);
    expect(await get('/overview')).toMatchObject({ paused: true, running: [{ reason_code: 'paused' }] });

    const [id] = await redis.hkeys('test:processes');
    await redis.hset('test:processes', id, `${Date.now() - 60_000} ${JSON.stringify(WORKER)}`);
    expect(await get('/overview')).toMatchObject({ workers: [], queue: { waiting: 2, active: 0 } });
  });

  it('shows who is needed first, spend by day, present rate limits, and outages', async () => {
    const { put, get, runs, redis, tasks, time } = await openApi();
    await put(1, { phase: 'review' });
    const requests = [{ grant: 'g', action: 'run', subject: 'ls \u202e' }];
    await put(2, { phase: 'waiting', wait: { kind: 'approval', requests } });
    await put(3, RUNNING, { run: 'three' });
    const progress = { ...WORKING, outage: { message: 'The model is down.', since: 0 } };
    await (await runs.claim('three')).write({
      progress,
      charge: { day: '2030-01-14', spend: { usd: 1.5, tokens: 9 } },
    });
    await tasks.setOutage('/srv/app.git', { message: 'The forge is down.', showsOnCard: false });
    const budget = redisRateBudget(redis, 'test', 'GitHub');
    budget.note({ resource: 'core', limit: 5000, remaining: 12, resetsAt: time.now + 1 });
    budget.note({ resource: 'graphql', limit: 5000, remaining: 0, resetsAt: time.now - 1 });
    budget.note({ resource: 'search', limit: Number.NaN, remaining: 1, resetsAt: time.now + 1 });

    const overview = await get('/overview');
    expect(overview).toMatchObject({
      needs_person: [{ identifier: 'ENG-2' }, { identifier: 'ENG-1' }],
      rate_limits: [{ service: 'GitHub', resource: 'core', remaining: 12 }],
      outages: [{ source: '/srv/app.git' }, { source: 'tasks', message: 'The model is down.' }],
    });
    expect(overview.spend.days.slice(28)).toEqual([
      { day: '2030-01-14', usd: 1.5, tokens: 9 },
      { day: '2030-01-15', usd: 0, tokens: 0 },
    ]);
    expect(await get('/tasks/ENG-2')).toMatchObject({
      approval: { requests: [{ action: 'run', subject: 'ls \\u{202e}' }] },
      commands: ['approve', 'deny', 'stop'],
    });
    expect(await get('/state')).toMatchObject({
      counts: { running: 0, retrying: 1 },
      retrying: [{ issue_identifier: 'ENG-3', error: 'The model is down.' }],
    });
    expect(await get('/ENG-3')).toMatchObject({ status: 'retrying', last_error: 'The model is down.' });
  });
});

it('counts each step and run once, and gives the same metrics from any process', async () => {
  const { put, get, runs, time, another } = await openApi({ yaml: 'models: { default: gpt-5 }' });
  await Promise.all([
    put(1, RUNNING, { run: 'one' }),
    put(2, RUNNING, { run: 'two' }),
    put(3, QUEUED, { run: 'idle' }),
  ]);
  const [replaced, lease] = [await runs.claim('one'), await runs.claim('one'), await runs.claim('two')];
  await expect(replaced.write({ events: [modelCall('gpt-5', 'ls')] })).rejects.toThrow();
  await lease.write({ events: [modelCall('gpt-5', 'ls'), modelCall('unheard-of', 'ls', 900_000)] });
  time.now += 45_000;
  await lease.write({ events: [{ type: 'ended', data: { kind: 'asked', question: '?' } }] });
  for (const [number, revoke] of [
    [1, 'one'],
    [2, 'two'],
    [3, 'idle'],
  ]) {
    await put(number, { phase: 'stopped', reason: 'command' }, { revoke });
  }

  const scrape = async () => (await another().request('/metrics', { headers: BEARER })).text();
  const text = await scrape();
  expect(await scrape()).toBe(text);
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'drover_tasks{phase="stopped"} 3',
      'drover_tasks{phase="running"} 0',
      'drover_runs_total{outcome="asked"} 1',
      'drover_runs_total{outcome="stopped"} 1',
      'drover_steps_total{kind="model"} 2',
      'drover_tokens_total{model="gpt-5",kind="input"} 60',
      'drover_tokens_total{model="gpt-5",kind="cached"} 40',
      'drover_cost_usd_total{model="other"} 0.25',
      '# TYPE drover_step_duration_seconds histogram',
      'drover_step_duration_seconds_bucket{kind="model",le="1"} 0',
      'drover_step_duration_seconds_bucket{kind="model",le="300"} 1',
      'drover_step_duration_seconds_bucket{kind="model",le="+Inf"} 2',
      'drover_step_duration_seconds_sum{kind="model"} 901.5',
      'drover_run_duration_seconds_bucket{le="30"} 0',
      'drover_run_duration_seconds_bucket{le="60"} 1',
      'drover_run_duration_seconds_count 1',
    ]),
  );
  expect(await get('/runs/one')).toMatchObject({
    identifier: 'ENG-1',
    outcome: 'asked',
    steps: 2,
    usage: { input_tokens: 200, output_tokens: 20, usd: 0.5 },
    started_at: '2030-01-15T12:00:00.000Z',
    ended_at: '2030-01-15T12:00:45.000Z',
  });
  expect(await get('/runs/two')).toMatchObject({ outcome: 'stopped', ended_at: '2030-01-15T12:00:45.000Z' });
});

it("passes any event through, and renames only Drover's own keys", () => {
  const data = { callId: 'a', arguments: { filePath: 'x' }, env: { NODE_ENV: 'test' }, message: { replay: 1 } };
  expect(eventView({ seq: 1, at: 0, type: 'new_kind', data }).data).toEqual({
    call_id: 'a',
    arguments: { filePath: 'x' },
    env: { NODE_ENV: 'test' },
    message: {},
  });
});

it('names an action in one short line, whatever the model wrote', () => {
  const call = (text) => actionOf({ type: 'tool_call', data: { name: 'read', arguments: text } });
  expect(['{"path": "a\\u001b[2Jb"}', 'null', '{"path":'].map(call)).toEqual(['read: a [2Jb', 'read', 'read']);
  expect(actionOf(modelCall('any', '🐑'.repeat(500)))).toMatch(/^bash: (🐑){76}…$/u);
});

it('refuses an answer to an approval that is no longer the one waiting', async () => {
  const { put, get, another, tasks } = await openApi();
  const app = another({ queue: { wake: async () => {} } });
  const approve = (approval) =>
    app.request('/api/v1/tasks/ENG-1/commands', {
      method: 'POST',
      headers: BEARER,
      body: JSON.stringify({ command: 'approve', approval }),
    });
  const asks = async (run) => {
    await put(1, { phase: 'waiting', wait: { kind: 'plan_approval' } }, { run });
    return (await get('/tasks/ENG-1')).approval.id;
  };
  const [first, second] = [await asks('one'), await asks('two')];
  const late = await approve(first);
  expect([late.status, await late.json()]).toMatchObject([409, { error: { code: 'approval_changed' } }]);
  expect((await approve(second)).status).toBe(202);
  expect((await tasks.load('id-1')).incoming).toMatchObject([{ approval: second }]);
});
