import type { JournalEntry } from '../run/journal.ts';
import type { RunSpec } from '../run/spec.ts';

/** One worker's time with one run. Neither method throws or waits. */
export interface RunTrace {
  add(entry: JournalEntry): void;
  /** A trace that has had no `ended` entry by now is of a run that was stopped, paused or handed over. */
  end(): void;
}

/** Sends journals to a tracing system as they are written. */
export interface Tracer {
  start(spec: RunSpec): RunTrace;
}
