import { describe, expect, it } from 'vitest';
import { circlingIn, turnsIn } from '../../../core/run/circling.ts';
import { ask, bash, call, finish, newsIn, together, write } from '../../e2e/support/model.ts';
import { FINISHED, inOrder, openTask, TASK } from './task.ts';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();

describe('the check before finish', () => {
  const open = (script, more) => openTask({ agent: { selfCheck: true }, models: { default: { script } }, ...more });

  it('answers the first finish with the task, the comments and the checks, once, whatever crashes', async () => {
    const script = [write('a', ''), together(finish('First.'), finish('Blind.')), write('b', ''), finish('Second.')];
    const task = await open(script);
    await task.comment('Make it blue.');
    expect(await task.workThroughCrashes()).toMatchObject({ report: { summary: 'Second.' } });
    expect(newsIn(task.requests.default[2])).toMatch(
      new RegExp(`^Not handed in yet.*${TASK}.*Make it blue\\..*Run \`npm test\`, unless.*did not run`, 's'),
    );
  });

  it('is owed for changes that an earlier run made, and not once they are delivered', async () => {
    const task = await open([write('a', ''), ask('Which?'), finish('First.'), finish('Second.'), finish('Third.')]);
    await task.nextRun(await task.work());
    await task.comment('That one.');
    expect(await task.work()).toMatchObject({ report: { summary: 'Second.' } });
    await task.nextRun({ kind: 'delivered' });
    await task.comment('Why that one?');
    expect(await task.work()).toMatchObject({ report: { summary: 'Third.' } });
  });

  it.each([
    ['nothing has changed', bash('ls'), {}],
    ['it is turned off', write('a', ''), { agent: { selfCheck: false } }],
    ['the agent is planning', bash('touch a'), { purpose: 'plan' }],
  ])('is left out when %s', async (_, first, more) => {
    expect(await (await open([first, finish()], more)).work()).toMatchObject(FINISHED);
  });
});

describe('a model that goes in circles', () => {
  const look = call('read', { path: 'README.md' });
  const nudgedAt = (requests) => requests.flatMap((request, at) => (/will be stopped/.test(newsIn(request)) ? at : []));

  it('is nudged, is parked if it goes on, and starts afresh after a comment', async () => {
    const comment = () => task.comment('Look again.').then(() => look);
    const task = await openTask({
      models: { default: { script: inOrder(...times(6, () => look), comment, ...times(8, () => look)) } },
    });
    const { failure } = await task.workThroughCrashes();
    expect(failure).toMatchObject({ code: 'agent_stalled', message: expect.stringContaining('the same call') });
    expect(nudgedAt(task.requests.default)).toEqual([4, 11]);
    expect(task.requests.default).toHaveLength(15);
  });

  it('is parked for undoing and redoing one edit', async () => {
    const script = times(9, () => [write('a', 'one'), write('a', 'two')]);
    const task = await openTask({ models: { default: { script } } });
    expect((await task.work()).failure.message).toContain('going round the same few calls');
    expect(nudgedAt(task.requests.default)).toEqual([6]);
  });

  it('is only nudged again if it has learnt something since, but not for ever', async () => {
    const script = times(5, (round) => times(4, () => call('read', { path: `missing-${round}` })));
    const task = await openTask({ models: { default: { script } } });
    expect((await task.work()).failure.code).toBe('agent_stalled');
    expect(nudgedAt(task.requests.default)).toEqual([4, 8, 12]);
  });

  it('is not one that polls a background job', async () => {
    const poll = (request) => call('process', { id: Number(/Process (\d+)/.exec(newsIn(request))[1]) });
    const script = [
      call('bash', { command: 'tail -f /dev/null', background: true }),
      ...times(9, () => poll),
      finish(),
    ];
    const task = await openTask({ models: { default: { script } } });
    expect(await task.work()).toMatchObject(FINISHED);
    expect(nudgedAt(task.requests.default)).toEqual([]);
  });

  const turn = (input, result, id = 'id') => [
    { type: 'model_call', data: { message: { toolCalls: [{ id, name: 'tool', arguments: JSON.stringify(input) }] } } },
    { type: 'tool_call', data: { callId: id, name: 'bash', output: '', ...result } },
  ];
  it.each([
    ['tests that differ only in their time', 4, (n) => turn('test', { output: `1 failed in 1.${n}s` }), 'repeating'],
    ['a cycle of three', 9, (n) => turn(n % 3, { output: `${n % 3}` }), 'alternating'],
    ['ever new calls that find nothing', 21, (n) => turn(`grep ${n}`, { output: 'No match.' }), 'barren'],
    ['old files read in any order', 27, (n) => turn(n % 7, { output: `${n % 7}` }), 'barren'],
    ['a search for the word sleep', 4, () => turn({ command: 'grep sleep *' }), 'repeating'],
    [
      'looks at a job that has ended',
      4,
      () => turn({ id: 1 }, { name: 'process', output: '[Process 1 has ended.]' }),
      'repeating',
    ],
    ['a long investigation', 200, (n) => turn(`read ${n}`, { output: n % 10 ? 'No match.' : `File ${n}` }), undefined],
    ['one command that keeps changing files', 50, (n) => turn('generate', { tree: `tree ${n}` }), undefined],
    [
      'looks at a running job that was refused a host',
      9,
      () => turn({ id: 1 }, { name: 'process', output: '[Process 1 is running.] No.', process: { isRunning: true } }),
      undefined,
    ],
    ['polls that sleep', 50, () => turn({ command: 'sleep 5; cat log' }), undefined],
    ['looks between sleeps', 50, (n) => (n % 2 ? turn('cat log') : turn('sleep 5')), undefined],
  ])('is told from %s', (_, count, make, kind) => {
    expect(circlingIn(turnsIn(times(count, make)))?.kind).toBe(kind);
    expect(circlingIn(turnsIn(times(count - 1, make)))).toBeNull();
  });
});
