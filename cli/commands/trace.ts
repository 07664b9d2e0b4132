import { writeFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { Misconfiguration, messageOf, Refusal } from '../../core/errors.ts';
import type { JournalEntry } from '../../core/run/journal.ts';
import { agentOf, toAtif } from '../../services/insight/atif.ts';
import type { KnownTask } from '../../services/insight/views/parts.ts';
import { eventView } from '../../services/insight/views/run.ts';
import { traceFile } from '../../services/web/trace-file.ts';
import { type Place, type Stores, taskNamed, withStores } from '../wiring/stores.ts';

type Format = 'html' | 'jsonl' | 'atif';
type Journals = { id: string; entries: JournalEntry[] }[];

const BY_EXTENSION: Record<string, Format> = { '.jsonl': 'jsonl', '.json': 'atif' };

export interface TraceOptions extends Place {
  run?: string;
  format?: Format;
  out?: string;
}

export function trace(identifier: string, { run, format: chosen, out, ...place }: TraceOptions): Promise<number> {
  return withStores(place, async (stores) => {
    const known = await taskNamed(stores, identifier);
    const format = chosen ?? BY_EXTENSION[extname(out ?? '')] ?? 'html';
    const text = await render(stores, format, known, await journalsOf(stores, known, run));
    const path = out ?? (format === 'html' && process.stdout.isTTY ? `${known.issue.identifier}.html` : '-');
    if (path === '-') {
      process.stdout.write(text);
      return 0;
    }
    await writeFile(path, text).catch((error) => {
      throw new Refusal(`The trace cannot be written: ${messageOf(error)}.`, 'Give another path with --out.');
    });
    console.log(`Wrote ${path}.`);
    return 0;
  });
}

/** `run` is an id, or a number that counts from 1. */
async function journalsOf({ runs }: Stores, { task, issue }: KnownTask, run: string | undefined): Promise<Journals> {
  const ids = task.runs.filter((id, index) => run === undefined || run === id || run === String(index + 1));
  if (run !== undefined && ids.length === 0) {
    throw new Misconfiguration(
      `${issue.identifier} has no run "${run}".`,
      `Its runs are: ${task.runs.join(', ') || 'none'}.`,
    );
  }
  const read = async (id: string) => ({ id, entries: (await runs.journal(id))?.entries ?? [] });
  const journals = (await Promise.all(ids.map(read))).filter(({ entries }) => entries.length > 0);
  if (journals.length > 0) return journals;
  throw new Refusal(
    `Nothing is recorded for ${run ?? issue.identifier}.`,
    'A run is recorded from its start, and kept for `retention.days` after its issue is finished.',
  );
}

async function render({ monitor }: Stores, format: Format, { issue }: KnownTask, journals: Journals): Promise<string> {
  const { identifier, title } = issue;
  if (format === 'html') {
    return traceFile({
      identifier,
      title,
      runs: journals.map(({ id, entries }) => ({ id, events: entries.map(eventView) })),
    });
  }
  if (format === 'jsonl') {
    const events = journals.flatMap(({ id, entries }) => entries.map((entry) => ({ run: id, ...eventView(entry) })));
    return events.map((event) => `${JSON.stringify(event)}\n`).join('');
  }
  const agent = agentOf((await monitor.run(journals.at(-1)?.id ?? ''))?.spec.agent.kind ?? 'builtin');
  const trajectory = toAtif({ identifier, agent, entries: journals.flatMap(({ entries }) => entries) });
  if (trajectory.steps.length > 0) return `${JSON.stringify(trajectory, null, 2)}\n`;
  throw new Refusal('The agent has not begun, and a trajectory needs a step.', 'Try later, or use --format jsonl.');
}
