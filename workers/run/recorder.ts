import { isDeepStrictEqual } from 'node:util';
import type { RunLease, RunWrite } from '../../core/ports/store.ts';
import type { RunTrace } from '../../core/ports/tracer.ts';
import type { Spent } from '../../core/run/budget.ts';
import { entriesOf, type JournalEntry, type JournalEvent } from '../../core/run/journal.ts';
import type { Progress } from '../../core/run/outcome.ts';
import { SHOWN_HOSTS } from '../../core/task/limits.ts';
import { type Redact, redactData } from '../../support/redact.ts';

interface RecorderParts {
  lease: RunLease;
  earlierEntries: JournalEntry[];
  runEntries: JournalEntry[];
  redact: Redact;
  trace: RunTrace | undefined;
  /** Called once there is something new that control should see. */
  onNews(): Promise<void>;
}

/** What people are shown of the journal while the run goes on. */
function newsIn(entries: readonly JournalEntry[], runEntries: readonly JournalEntry[]) {
  const refused = entriesOf(runEntries, 'network').flatMap(({ data }) => data.refused);
  const failed = entriesOf(runEntries, 'check').flatMap(({ data }) => (data.result === 'failed' ? data.command : []));
  return {
    plan: entriesOf(runEntries, 'tool_call').findLast(({ data }) => data.plan)?.data.plan ?? null,
    followUps: entriesOf(entries, 'tool_call').flatMap(({ data }) => data.followUp ?? []),
    warnings: [...new Map(entriesOf(runEntries, 'warning').map(({ data }) => [data.code, data.text])).values()],
    refusedHosts: [...new Set(refused)].slice(-SHOWN_HOSTS),
    failedChecks: [...new Set(failed)],
  };
}

/** Writes a run's journal, with secrets redacted, and keeps the conversation at hand. */
export class Recorder {
  readonly lease: RunLease;
  /** The whole conversation, and the part of it that is this run's. */
  readonly entries: JournalEntry[];
  readonly runEntries: JournalEntry[];
  readonly #parts: RecorderParts;
  #progress: Progress | null = null;

  constructor(parts: RecorderParts) {
    this.#parts = parts;
    this.lease = parts.lease;
    this.entries = [...parts.earlierEntries, ...parts.runEntries];
    this.runEntries = [...parts.runEntries];
  }

  async write(write: RunWrite): Promise<Spent> {
    const { events = [], progress = null } = write;
    const { redact } = this.#parts;
    // The model's own words stay as they are: its tool calls are run from the journal, and it was told no secret.
    const redacted = {
      events: events.map((event) => (event.type === 'model_call' ? event : redactData(event, redact))),
      progress: redactData(progress, redact),
    };
    const { entries, spent } = await this.lease.write({
      ...write,
      ...redacted,
      progress: redacted.progress ?? undefined,
      redact,
    });
    this.entries.push(...entries);
    this.runEntries.push(...entries);
    for (const entry of entries) this.#parts.trace?.add(entry);
    if (progress || events.some((event) => event.type === 'ended')) await this.#parts.onNews();
    return spent;
  }

  async record(...events: JournalEvent[]): Promise<void> {
    await this.write({ events });
  }

  /** Tells control what the run is doing, if that has changed. Leaving `outage` or `busyModel` out ends it. */
  async report(change: Partial<Pick<Progress, 'stage' | 'outage' | 'busyModel'>> = {}): Promise<void> {
    const stage = this.#progress?.stage ?? 'preparing';
    const progress: Progress = { stage, outage: null, ...change, ...newsIn(this.entries, this.runEntries) };
    if (isDeepStrictEqual(progress, this.#progress)) return;
    this.#progress = progress;
    await this.write({ progress });
  }
}
