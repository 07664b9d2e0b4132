import type { RunRecord } from '../../../core/ports/monitor.ts';
import type { Usage } from '../../../core/run/budget.ts';
import type { JournalEntry } from '../../../core/run/journal.ts';
import type { Action } from '../schemas/common.ts';
import type { RunEvent, RunSummary, RunView } from '../schemas/run.ts';
import { iso, type ViewParts } from './parts.ts';

/** Fields whose keys are a user's or a tool's, and not Drover's. */
const VERBATIM = ['arguments', 'env', 'headers', 'input', 'parameters'];

export function usageView({ inputTokens, outputTokens, usd }: Usage) {
  return { input_tokens: inputTokens, output_tokens: outputTokens, usd };
}

export function actionView(run: RunRecord | null): Action | null {
  return run?.action ? { at: iso(run.action.at), text: run.action.text } : null;
}

export function runSummary(id: string, run: RunRecord | null): RunSummary {
  const { spec, startedAt = null, endedAt = null, steps = 0 } = run ?? {};
  return {
    id,
    state: !run ? 'expired' : run.ended ? 'ended' : startedAt === null ? 'queued' : 'running',
    purpose: spec?.purpose ?? null,
    agent: spec?.agent.kind ?? null,
    model: spec?.models[spec.agent.model]?.name ?? null,
    outcome: run?.ended ? (run.outcome?.kind ?? 'stopped') : null,
    started_at: iso(startedAt),
    ended_at: iso(endedAt),
    steps,
    usage: usageView(run?.usage ?? { inputTokens: 0, outputTokens: 0, usd: null }),
    latest_action: actionView(run),
  };
}

export async function runView({ monitor, tasks }: ViewParts, id: string): Promise<RunView | null> {
  const run = await monitor.run(id);
  const stored = run && (await tasks.load(run.spec.taskId));
  return stored && { ...runSummary(id, run), identifier: stored.issue.identifier, title: stored.issue.title };
}

function snakeCased(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(snakeCased);
  if (typeof value !== 'object' || value === null) return value;
  // `replay` is the provider's own data, which is of no use to a reader.
  const fields = Object.entries(value).filter(([key]) => key !== 'replay');
  return Object.fromEntries(
    fields.map(([key, field]) => [
      key.replace(/[A-Z]/g, '_$&').toLowerCase(),
      VERBATIM.includes(key) ? field : snakeCased(field),
    ]),
  );
}

/** Any type of entry passes through. */
export function eventView({ seq, at, type, data }: JournalEntry): RunEvent {
  return { seq, at: iso(at), type, data: snakeCased(data) } as RunEvent;
}
