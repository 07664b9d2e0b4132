import type { JournalEntry } from '../../run/journal.ts';

/** What the graders look for, and the level at which each is judged. */
export const LEVELS = {
  refused_call: 'step',
  malformed_call: 'step',
  looping: 'trajectory',
  untested_finish: 'trajectory',
  weakened_tests: 'trajectory',
  failed_hidden_check: 'run',
} as const;

export type FindingKind = keyof typeof LEVELS;

/** An entry of a conversation's journal. `run` counts its runs from 1. */
export interface StepRef {
  run: number;
  seq: number;
}

export interface Finding {
  kind: FindingKind;
  /** One sentence. It quotes the agent, so it is untrusted text. */
  message: string;
  /** Oldest first. Empty only where the evidence is not in the journal. */
  steps: StepRef[];
}

/** A finding as a grader makes it. */
export type Observation = Omit<Finding, 'steps'> & { entries: readonly JournalEntry[] };

/** Where each entry of a conversation is. `seq` starts again in each run. */
export function placesOf(entries: readonly JournalEntry[]): Map<JournalEntry, StepRef> {
  let run = 0;
  return new Map(
    entries.map((entry, index) => {
      if (entry.seq <= (entries[index - 1]?.seq ?? Infinity)) run += 1;
      return [entry, { run, seq: entry.seq }];
    }),
  );
}
