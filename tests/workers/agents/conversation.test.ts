import { expect, it } from 'vitest';
import { messagesOf, nextCall } from '../../../workers/agents/builtin/conversation.ts';
import { ask, bash, call, finish, newsIn, write } from '../../e2e/support/model.ts';
import { openSession } from './session.ts';

const together = (...replies) => ({ calls: replies.flatMap(({ calls }) => calls) });
const finished = (summary) => ({ kind: 'finished', report: { summary } });

it('runs the calls of one reply in order, and none that follow a conclusion', async () => {
  const { work, inbox, requests } = await openSession();
  const reply = together(write('a', 'one'), bash('cat a'), ask('Which?'), write('b', ''));
  expect(await work(reply)).toMatchObject({ kind: 'asked', question: 'Which?' });
  inbox.push('That one.');
  expect(await work(bash('ls'), finish('Done.'))).toMatchObject(finished('Done.'));
  expect(newsIn(requests[1])).toMatch(
    /^Wrote a\.\none\nThe question was posted\.\nThis call did not run.*\nThat one\.$/,
  );
  expect(newsIn(requests[2])).toBe('a');
});

it('accepts no finish while a message is unread, or in the same reply as a call that failed', async () => {
  const { work, inbox, requests } = await openSession();
  const interrupted = () => {
    inbox.push('One more thing.');
    return finish('Too early.');
  };
  const blind = together(call('edit', { path: 'missing', old: 'a', new: 'b' }), finish('Edited it.'));
  expect(await work(interrupted, blind, finish('Done.'))).toMatchObject(finished('Done.'));
  expect(newsIn(requests[1])).toMatch(/^Not yet: a message.*\nOne more thing\.$/);
  expect(newsIn(requests[2])).toMatch(/missing.*\nNot yet: an earlier call/);
});

it('posts a question even if a message comes in while it is saved', async () => {
  const { work, inbox, session } = await openSession();
  const { callTool } = session;
  session.callTool = (...call) => callTool(...call).finally(() => inbox.push('By the way.'));
  expect(await work(ask('Which?'))).toMatchObject({ kind: 'asked' });
  expect(inbox).toEqual(['By the way.']);
});

it('runs no call of a reply that was cut off', async () => {
  const { work, requests } = await openSession();
  await work({ ...together(write('a', ''), bash('touch b')), truncated: true }, bash('ls'), finish());
  expect(newsIn(requests[1]).match(/cut off at the output limit/g)).toHaveLength(2);
  expect(newsIn(requests[1])).not.toContain('plain replies');
  expect(newsIn(requests[2])).toBe('[No output.]');
});

it('tells a model that thinks past the output limit so, and people too if it goes on', async () => {
  const { work, requests } = await openSession();
  const { failure } = await work(...Array(3).fill({ truncated: true }));
  expect(newsIn(requests[1])).toMatch(/^That reply was cut off at the output limit/);
  expect(failure).toMatchObject({ code: 'agent_stalled', fix: expect.stringContaining('output limit') });
});

it("gives another agent's calls their own results, in whatever order they ended", () => {
  const toolCalls = [{ id: 'slow' }, { id: 'quick' }, { id: 'finish' }];
  const results = ['quick', 'slow', 'drover-1'].map((id) => ({ type: 'tool_call', data: { callId: id, output: id } }));
  const [, ...messages] = messagesOf([{ type: 'model_call', data: { message: { toolCalls } } }, ...results]);
  expect(messages.map(({ output }) => output)).toEqual(['slow', 'quick', 'drover-1']);
});

it('prods a model that replies in plain text, and gives up after three such replies in a row', async () => {
  const { work, requests } = await openSession();
  const [chat, last] = [{ text: 'Let me think.' }, { text: 'I cannot call tools.' }];
  expect(await work(chat, chat, bash('true'), chat, {}, last)).toMatchObject({
    kind: 'failed',
    failure: { code: 'agent_stalled', output: last.text },
  });
  const wasProdded = requests.map((request) => newsIn(request).startsWith('Nobody reads plain replies'));
  expect(wasProdded).toEqual([false, true, true, false, true, true]);
});

it('gives every call its own result straight after it, in every history of up to six entries', () => {
  const told = (type) => ({ type, data: { text: type } });
  function successors(entries) {
    const toolCalls = ['a', 'b'].map((letter) => ({ id: `${entries.length}${letter}` }));
    const reply = (truncated) => ({
      type: 'model_call',
      data: { message: { role: 'assistant', toolCalls }, truncated },
    });
    const callId = nextCall(entries)?.id;
    const result = (conclusion) => ({ type: 'tool_call', data: { callId, output: `ran ${callId}`, conclusion } });
    const results = callId ? [result(), result({ kind: 'asked' })] : [];
    return [reply(false), reply(true), told('note'), told('aside'), ...results].map((entry) => [...entries, entry]);
  }
  let histories = [[]];
  for (let length = 0; length < 6; length++) histories = histories.flatMap(successors);

  const faulty = histories.filter((entries) => {
    const ran = entries.flatMap(({ data }) => data.callId ?? []);
    const expected = entries.flatMap(({ type, data }) => {
      if (type !== 'model_call') return type === 'tool_call' ? [] : ['user'];
      return ['assistant', ...data.message.toolCalls.map(({ id }) => `${id} ${ran.includes(id)}`)];
    });
    const actual = messagesOf(entries).map(({ role, callId, output }) =>
      role === 'tool' ? `${callId} ${output === `ran ${callId}`}` : role,
    );
    return actual.join() !== expected.join();
  });
  expect(histories.length).toBeGreaterThan(4 ** 6);
  expect(faulty.slice(0, 1)).toEqual([]);
});
