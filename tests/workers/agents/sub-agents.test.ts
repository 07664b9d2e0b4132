import { expect, it } from 'vitest';
import { bash, call, finish, newsIn, textOf, together, write } from '../../e2e/support/model.ts';
import { run } from '../sandbox/harness.ts';
import { FINISHED, inOrder, openTask } from './task.ts';

const JOB = 'Do this job.';
const delegate = (more) => call('delegate', { prompt: JOB, ...more });
const read = (path) => call('read', { path });
const isSubAgent = ({ messages }) => messages[0].text === JOB;

/** One model that plays both parts, each by how far its own conversation has come. */
const both = (main, sub) => (request) => {
  const step = (isSubAgent(request) ? sub : main)[request.messages.filter(({ role }) => role === 'assistant').length];
  return typeof step === 'function' ? step(request) : step;
};

it('gives a read-only job to the small model, in a fresh context, and returns only its report', async () => {
  const tries = together(read('secret.txt'), write('a', ''), bash('touch b'), delegate(), finish());
  const task = await openTask({
    files: { 'secret.txt': 'It is 42.' },
    models: {
      default: { script: [delegate(), finish()] },
      small: { script: inOrder(tries, {}, { text: 'Forty-two.' }) },
    },
  });
  expect(await task.work()).toMatchObject(FINISHED);
  const { small, default: main } = task.requests;
  expect(textOf(small[0])).toBe(JOB);
  expect(newsIn(small[1]).match(/It is 42|There is no tool/g)).toHaveLength(5);
  expect(newsIn(small[2])).toContain('reply with a short report');
  expect(newsIn(main[1])).toBe('Forty-two.');
  expect(main[1].messages).toHaveLength(3);
  expect((await run(task.sandbox, 'git status --porcelain')).out).toBe('');

  const [start, ...calls] = await task.recorded('tool_call');
  expect(calls.map(({ thread }) => thread)).toEqual([...Array(5).fill(start.callId), undefined]);
  expect((await task.recorded('model_call')).map(({ thread }) => Boolean(thread))).toEqual([
    false,
    true,
    true,
    true,
    false,
  ]);
});

it('lets others edit, one after another, and repeats no step whatever crashes', async () => {
  const editor = delegate({ may_edit: true });
  const script = both(
    [together(editor, editor, bash('cat log')), finish()],
    [bash('echo one >>log'), bash('echo two >>log'), { text: 'Logged.' }],
  );
  const task = await openTask({ models: { default: { script }, small: { script: [] } } });
  expect(await task.workThroughCrashes()).toMatchObject(FINISHED);
  const requests = task.requests.default;
  expect(requests).toHaveLength(8);
  expect(newsIn(requests.at(-1))).toBe('Logged.\nLogged.\none\ntwo\none\ntwo');
  const withheld = requests[0].tools.filter((name) => !requests[1].tools.includes(name));
  expect(withheld).toEqual(['plan', 'follow_up', 'ask', 'finish', 'delegate']);
});

it("stops at the run's limits and for an approval, and goes on where it was", async () => {
  const script = both(
    [delegate({ may_edit: true }), finish()],
    [write('a', ''), bash('rm a && echo removed'), (request) => ({ text: `It said: ${newsIn(request)}` })],
  );
  const task = await openTask({
    models: { default: { script } },
    limits: { runSteps: 4 },
    permissions: { commands: { rm: 'ask' } },
  });
  const limit = await task.work();
  expect(limit.failure.code).toBe('step_limit');
  await task.nextRun(limit);
  const asked = await task.work();
  expect(asked).toMatchObject({ kind: 'needs_approval', requests: [{ subject: 'rm a && echo removed' }] });
  await task.nextRun(asked, { grants: [asked.requests[0].grant] });
  expect(await task.work()).toMatchObject(FINISHED);
  expect(task.requests.default.map(newsIn).slice(3)).toEqual(['removed', 'It said: removed']);
});

it('makes way for a comment, which only the main thread reads', async () => {
  const interrupted = () => task.comment('Change of plan.').then(() => read('README.md'));
  const unruly = { text: 'Half way.', ...read('more') };
  const script = both([together(delegate(), delegate()), finish()], [interrupted, unruly]);
  const task = await openTask({ models: { default: { script } } });
  expect(await task.work()).toMatchObject(FINISHED);
  const [, , wrapUp, last] = task.requests.default;
  expect(textOf(wrapUp)).toMatch(/Stop here.*what is left\.$/);
  expect(newsIn(last)).toMatch(
    /^\[The sub-agent was stopped.*Half way\..*A message came in first.*\nChange of plan\.$/s,
  );
  expect((await task.recorded('tool_call')).filter(({ name }) => name === 'read')).toHaveLength(1);
});

it.each([
  ['goes in circles', () => read('README.md'), 9],
  ['never ends', ({ messages }) => read(`file-${messages.length}`), 51],
  ['is refused by its provider', () => ({ status: 401, message: 'Who?' }), 1],
])('ends a sub-agent that %s, and the run goes on', async (_, script, calls) => {
  const main = [together(delegate(), finish('Blind.')), finish('Informed.')];
  const task = await openTask({ models: { default: { script: main }, small: { script } } });
  expect(await task.work()).toMatchObject({ report: { summary: 'Informed.' } });
  expect(newsIn(task.requests.default[1])).toContain('stopped before it was done');
  expect(task.requests.small).toHaveLength(calls);
});

it("compacts a sub-agent's context, and leaves its caller's alone", async () => {
  let pages = 0;
  const small = ({ tools }) => {
    if (tools.length === 0) return { text: 'I read.' };
    return ++pages > 12 ? { text: 'All read.' } : call('read', { path: 'long.txt', offset: pages });
  };
  const task = await openTask({
    files: { 'long.txt': 'One more line of the file.\n'.repeat(100) },
    models: { default: { script: [delegate(), finish()] }, small: { script: small, contextWindow: 8_000 } },
  });
  expect(await task.work()).toMatchObject(FINISHED);
  expect(textOf(task.requests.small.at(-1))).toMatch(/^Do this job\..*<summary>\nI read\./s);
  expect(task.requests.default[1].messages.slice(1)).toMatchObject([{ role: 'assistant' }, { output: 'All read.' }]);
});
