/** Journals in the Agent Trajectory Interchange Format, version 1.7, as Harbor reads it. */

import { parseJsonObject } from '../../core/json.ts';
import { type EntryOf, entriesOf, type JournalEntry, SUMMARY_THREAD, threadOf } from '../../core/run/journal.ts';
import type { AgentSettings } from '../../core/settings.ts';
import { packageVersion } from '../../support/package-files.ts';

type ToolCall = EntryOf<'tool_call'>['data'];

interface Result {
  source_call_id: string;
  content: string;
  subagent_trajectory_ref?: { trajectory_id: string }[];
}

interface Step {
  timestamp: string;
  source: 'system' | 'user' | 'agent';
  message: string;
  model_name?: string;
  tool_calls?: { tool_call_id: string; function_name: string; arguments: object }[];
  observation?: { results: Result[] };
  metrics?: object;
  extra?: object;
}

export interface Conversation {
  identifier: string;
  agent: { name: string; version: string };
  entries: readonly JournalEntry[];
}

export function agentOf(kind: AgentSettings['kind']): Conversation['agent'] {
  return { name: kind === 'builtin' ? 'drover' : `drover/${kind}`, version: packageVersion() };
}

/** The format wants an object, and a model may have written anything. */
function argumentsOf(json: string): object {
  return parseJsonObject(json) ?? { input: json };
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

/** Of a call that starts a sub-agent, the result that its caller reads is the report. */
function resultOf({ identifier, entries }: Conversation, { callId, output, subAgent }: ToolCall): Result {
  if (!subAgent) return { source_call_id: callId, content: output };
  const report = entriesOf(entries, 'reported').find(({ data }) => data.thread === callId);
  const subagent_trajectory_ref = [{ trajectory_id: `${identifier}/${callId}` }];
  return { source_call_id: callId, content: report?.data.text ?? output, subagent_trajectory_ref };
}

/** A result belongs in the step of its call. Another agent's own tools may show in no model call, and get a step. */
function addResult(steps: Step[], timestamp: string, data: ToolCall, result: Result): void {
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
  step.observation.results.push(result);
}

/** A sub-agent's thread begins with the call that started it. */
function isIn(thread: string | undefined, entry: JournalEntry): boolean {
  return threadOf(entry) === thread || (thread !== undefined && threadStartedBy(entry) === thread);
}

function threadStartedBy({ type, data }: JournalEntry): string | undefined {
  return type === 'tool_call' && data.subAgent ? data.callId : undefined;
}

function stepsOf(conversation: Conversation, thread?: string): Step[] {
  const steps: Step[] = [];
  for (const { type, data, at } of conversation.entries.filter((entry) => isIn(thread, entry))) {
    const timestamp = new Date(at).toISOString();
    const say = (source: Step['source'], message: string) =>
      steps.push({ timestamp, source, message, extra: { event: type } });
    if (type === 'model_call') steps.push({ timestamp, ...modelStep(data) });
    else if (type === 'tool_call' && data.subAgent && data.callId === thread) say('user', data.subAgent.prompt);
    else if (type === 'tool_call') addResult(steps, timestamp, data, resultOf(conversation, data));
    else if (type === 'instruction' || (type === 'note' && data.from === 'person')) say('user', data.text);
    else if (type === 'note' || type === 'aside' || type === 'rejected') say('system', data.text);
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
  const threads = [...new Set(entries.flatMap((entry) => threadOf(entry) ?? threadStartedBy(entry) ?? []))];
  const others = threads.map((thread) => {
    const agent = {
      ...conversation.agent,
      name: `${conversation.agent.name} ${thread === SUMMARY_THREAD ? 'summariser' : 'sub-agent'}`,
    };
    const own = entries.filter((entry) => isIn(thread, entry));
    return trajectory(`${identifier}/${thread}`, { identifier, agent, entries: own }, stepsOf(conversation, thread));
  });
  const embedded = others.filter(({ steps }) => steps.length > 0);
  return {
    ...trajectory(identifier, conversation, stepsOf(conversation)),
    ...(embedded.length > 0 && { subagent_trajectories: embedded }),
  };
}
