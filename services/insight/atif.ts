/** Journals in the Agent Trajectory Interchange Format, version 1.7, as Harbor reads it. */

import { type EntryOf, entriesOf, type JournalEntry, SUMMARY_THREAD, threadOf } from '../../core/run/journal.ts';

interface Step {
  timestamp: string;
  source: 'system' | 'user' | 'agent';
  message: string;
  model_name?: string;
  tool_calls?: { tool_call_id: string; function_name: string; arguments: object }[];
  observation?: { results: { source_call_id: string; content: string }[] };
  metrics?: object;
  extra?: object;
}

export interface Conversation {
  identifier: string;
  agent: { name: string; version: string };
  entries: readonly JournalEntry[];
}

/** The format wants an object, and a model may have written anything. */
function argumentsOf(json: string): object {
  try {
    const value = JSON.parse(json);
    if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  } catch {}
  return { input: json };
}

function callOf(id: string, name: string, json: string) {
  return { tool_call_id: id, function_name: name, arguments: argumentsOf(json) };
}

function modelStep({ model, message, usage, usd }: EntryOf<'model_call'>['data']): Omit<Step, 'timestamp'> {
  const calls = message.toolCalls.map((call) => callOf(call.id, call.name, call.arguments));
  const tokens = {
    prompt_tokens: usage.inputTokens,
    completion_tokens: usage.outputTokens,
    cached_tokens: usage.cachedTokens,
  };
  return {
    source: 'agent',
    message: message.text,
    model_name: model,
    ...(calls.length > 0 && { tool_calls: calls }),
    metrics: { ...tokens, ...(usd !== null && { cost_usd: usd }) },
  };
}

/** A result belongs in the step of its call. Another agent's own tools may show in no model call, and get a step. */
function addResult(steps: Step[], timestamp: string, data: EntryOf<'tool_call'>['data']): void {
  let step = steps.findLast(({ tool_calls }) => tool_calls?.some((call) => call.tool_call_id === data.callId));
  if (!step) {
    step = {
      timestamp,
      source: 'agent',
      message: '',
      tool_calls: [callOf(data.callId, data.name, data.arguments ?? '{}')],
    };
    steps.push(step);
  }
  step.observation ??= { results: [] };
  step.observation.results.push({ source_call_id: data.callId, content: data.output });
}

function stepsOf(entries: readonly JournalEntry[]): Step[] {
  const steps: Step[] = [];
  for (const { type, data, at } of entries) {
    const timestamp = new Date(at).toISOString();
    const say = (source: Step['source'], message: string) =>
      steps.push({ timestamp, source, message, extra: { event: type } });
    if (type === 'model_call') steps.push({ timestamp, ...modelStep(data) });
    else if (type === 'tool_call') addResult(steps, timestamp, data);
    else if (type === 'instruction' || (type === 'note' && data.from === 'person')) say('user', data.text);
    else if (type === 'note' || type === 'aside' || type === 'rejected' || type === 'reported')
      say('system', data.text);
    else if (type === 'compacted') say('system', data.summary);
    else if (type === 'check') say('system', `Check ${data.result}: ${data.command}\n${data.output}`);
    else if (type === 'ended') say('system', `The run ended: ${data.kind}.`);
  }
  return steps;
}

function trajectory(id: string, { identifier, agent, entries }: Conversation, steps: Step[]) {
  const calls = entriesOf(entries, 'model_call').map(({ data }) => data);
  const total = (part: (call: (typeof calls)[number]) => number) => calls.reduce((sum, call) => sum + part(call), 0);
  return {
    schema_version: 'ATIF-v1.7',
    session_id: identifier,
    trajectory_id: id,
    agent: { ...agent, model_name: calls[0]?.model },
    steps: steps.map((step, index) => ({ step_id: index + 1, ...step })),
    final_metrics: {
      total_prompt_tokens: total(({ usage }) => usage.inputTokens),
      total_completion_tokens: total(({ usage }) => usage.outputTokens),
      total_cached_tokens: total(({ usage }) => usage.cachedTokens),
      ...(calls.every(({ usd }) => usd !== null) && { total_cost_usd: total(({ usd }) => usd ?? 0) }),
      total_steps: steps.length,
    },
  };
}

/** Sub-agents, and the calls that made summaries, are trajectories of their own. The top one's totals include them. */
export function toAtif(conversation: Conversation) {
  const { identifier, entries } = conversation;
  const inThread = (thread: string | undefined) => entries.filter((entry) => threadOf(entry) === thread);
  const threads = [...new Set(entries.flatMap((entry) => threadOf(entry) ?? []))];
  const others = threads.map((thread) => {
    const agent = {
      ...conversation.agent,
      name: `${conversation.agent.name} ${thread === SUMMARY_THREAD ? 'summariser' : 'sub-agent'}`,
    };
    const own = inThread(thread);
    return trajectory(`${identifier}/${thread}`, { identifier, agent, entries: own }, stepsOf(own));
  });
  const embedded = others.filter(({ steps }) => steps.length > 0);
  return {
    ...trajectory(identifier, conversation, stepsOf(inThread(undefined))),
    ...(embedded.length > 0 && { subagent_trajectories: embedded }),
  };
}
