import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { ToolCalls } from '../../../../workers/agents/acp/tool-calls.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** An agent that has begun these calls. `order` has the id of each call as it is recorded, and each model call let by. */
async function begin(...ids) {
  const order = [];
  const calls = new ToolCalls({
    tools: { definitions: [] },
    sandbox: { workspace: '/workspace' },
    record: async ({ id }) => void order.push(id),
  });
  const report = (toolCallId, status) => calls.update({ toolCallId, kind: 'edit', status });
  for (const id of ids) await report(id, 'in_progress');
  return { order, report, callModel: () => calls.awaitReports().then(() => order.push('model')) };
}

it('holds a model call until the last late report is being recorded, and no longer', async () => {
  const { order, report, callModel } = await begin('a', 'b');
  const held = callModel();
  await report('a', 'completed');
  await vi.advanceTimersByTimeAsync(4_000);
  expect(order).toEqual(['a']);

  await Promise.all([report('b', 'failed'), held]);
  expect(order).toEqual(['a', 'b', 'model']);
  expect(vi.getTimerCount()).toBe(0);
});

it('waits only once for a call that really goes on', async () => {
  const { order, report, callModel } = await begin('sub-agent');
  callModel();
  await vi.advanceTimersByTimeAsync(4_000);
  callModel();
  await vi.advanceTimersByTimeAsync(1_000);
  expect(order).toEqual(['model', 'model']);

  await report('sub-agent', 'in_progress');
  await callModel();
  expect(order).toHaveLength(3);
});
