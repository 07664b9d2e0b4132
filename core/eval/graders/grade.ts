/** The deterministic graders. The same journal always gets the same findings, and nothing is asked of any model. */

import { entriesOf, type JournalEntry } from '../../run/journal.ts';
import type { Caution } from '../../run/outcome.ts';
import { shortLine } from '../../text/table.ts';
import type { TrialResult } from '../result.ts';
import { type Finding, placesOf } from './finding.ts';
import { loops } from './looping.ts';
import { malformedCalls, refusedCalls } from './steps.ts';
import { untestedFinish, weakenings } from './testing.ts';

const COMMAND_LENGTH = 120;

/**
 * Judges the steps and the trajectory of a conversation: one run's entries, or those of several in order. `cautions`
 * are about its whole change, and are by default those of its last delivery.
 */
export function gradeJournal(entries: readonly JournalEntry[], cautions = lastCautions(entries)): Finding[] {
  const places = placesOf(entries);
  const checks = entriesOf(entries, 'check').map(({ data }) => data.command);
  return [
    ...refusedCalls(entries),
    ...malformedCalls(entries),
    ...loops(entries),
    ...untestedFinish(entries, checks),
    ...weakenings(entries, cautions),
  ].map(({ entries: found, ...finding }) => ({ ...finding, steps: found.flatMap((entry) => places.get(entry) ?? []) }));
}

/** As `gradeJournal`, and with the level of the run: each hidden check that failed. */
export function gradeTrial(trial: TrialResult, entries: readonly JournalEntry[]): Finding[] {
  const failed = trial.checks.filter(({ result }) => result === 'failed');
  return [
    ...gradeJournal(entries, trial.cautions),
    ...failed.map(({ command }): Finding => {
      const message = `A hidden check failed: ${shortLine(command, COMMAND_LENGTH)}`;
      return { kind: 'failed_hidden_check', message, steps: [] };
    }),
  ];
}

function lastCautions(entries: readonly JournalEntry[]): readonly Caution[] {
  const deliveries = entriesOf(entries, 'ended').flatMap(({ data }) =>
    data.kind === 'delivered' ? data.delivery : [],
  );
  return deliveries.at(-1)?.cautions?.shown ?? [];
}
