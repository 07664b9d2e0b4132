import { expect, it } from 'vitest';
import { toAtif } from '../../../services/insight/atif.ts';

const usage = { inputTokens: 10, outputTokens: 1, cachedTokens: 0 };
const reply = (text, toolCalls, thread) => ({
  type: 'model_call',
  data: { model: 'm', message: { text, toolCalls }, usage, usd: null, thread },
});
const delegation = (id) => [
  reply('', [{ id, name: 'delegate', arguments: '{}' }]),
  { type: 'tool_call', data: { callId: id, name: 'delegate', output: 'Started.', subAgent: { prompt: `Job ${id}` } } },
];

it('links each sub-agent to its call, whose result is the report, and counts its tokens at the top', () => {
  const events = [
    ...delegation('a'),
    reply('Found it.', [], 'a'),
    { type: 'reported', data: { thread: 'a', text: 'Found it.' } },
    ...delegation('b'),
  ];
  const entries = events.map((event, index) => ({ seq: index + 1, at: index, ...event }));
  const atif = toAtif({ identifier: 'ENG-1', agent: { name: 'drover', version: '1' }, entries });

  expect(atif.steps.flatMap(({ observation }) => observation.results)).toEqual([
    { source_call_id: 'a', content: 'Found it.', subagent_trajectory_ref: [{ trajectory_id: 'ENG-1/a' }] },
    { source_call_id: 'b', content: 'Started.', subagent_trajectory_ref: [{ trajectory_id: 'ENG-1/b' }] },
  ]);
  const told = ({ trajectory_id, steps }) => [trajectory_id, ...steps.map((step) => `${step.source}: ${step.message}`)];
  expect(atif.subagent_trajectories.map(told)).toEqual([
    ['ENG-1/a', 'user: Job a', 'agent: Found it.'],
    ['ENG-1/b', 'user: Job b'],
  ]);
  expect(atif.final_metrics.total_prompt_tokens).toBe(30);
});
