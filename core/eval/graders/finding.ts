import type { JournalEntry } from '../../run/journal.ts';

/** What the graders look for, and the level at which each is judged. */
export const LEVELS = {
  refused_call: 'step',
  malformed_call: 'step',
  looping: 'trajectory',
  untested_finish: 'trajectory',
  weakened_tests: 'trajectory',
  changed_checks: 'trajectory',
  failed_hidden_check: 'run',
} as const;

export type FindingKind = keyof typeof LEVELS;

export interface Finding {
  kind: FindingKind;
  /** One sentence. It quotes the agent, so it is untrusted text. */
  message: string;
  /** Places in the conversation's journal, from 1, as a trial's trace numbers them. In one run, each is a `seq`. */
  steps: number[];
}

/** A finding as a grader makes it. */
export type Observation = Omit<Finding, 'steps'> & { entries: readonly JournalEntry[] };
