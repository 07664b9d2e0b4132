/** The deterministic graders. The same journal always gets the same findings, and nothing is asked of any model. */

import { entriesOf, type JournalEntry } from '../../run/journal.ts';
import type { Caution } from '../../run/outcome.ts';
import { shortLine } from '../../text/table.ts';
import type { TrialResult } from '../result.ts';
import type { Finding } from './finding.ts';
import { loops } from './looping.ts';
import { malformedCalls, refusedCalls } from './steps.ts';
import { untestedFinish, weakenings } from './testing.ts';

const COMMAND_LENGTH = 120;

/**
 * Judges the steps and the trajectory of a conversation: one run's entries, or those of several in order. `cautions`
 * are about its whole change, and are by default those of its last delivery.
 */
export function gradeJournal(entries: readonly JournalEntry[], cautions = lastCautions(entries)): Finding[] {
  const places = new Map(entries.map((entry, index) => [entry, index + 1]));
  const checks = entriesOf(entries, 'check').map(({ data }) => data.command);
  return [
    ...refusedCalls(entries),
    ...malformedCalls(entries),
    ...loops(entries),
    ...untestedFinish(entries, checks),
    ...weakenings(entries, cautions),
  ].map(({ entries: found, ...finding }) => ({ ...finding, steps: found.flatMap((entry) => places.get(entry) ?? []) }));
}

/** As `gradeJournal`, and with the level of the run. In a trial's trace, the hidden checks follow the conversation. */
export function gradeTrial(trial: TrialResult, entries: readonly JournalEntry[]): Finding[] {
  const failures = trial.checks.flatMap(({ command, result }, index): Finding | [] => {
    const message = `A hidden check failed: ${shortLine(command, COMMAND_LENGTH)}`;
    return result === 'failed' ? { kind: 'failed_hidden_check', message, steps: [entries.length + index + 1] } : [];
  });
  return [...gradeJournal(entries, trial.cautions), ...failures];
}

function lastCautions(entries: readonly JournalEntry[]): readonly Caution[] {
  const deliveries = entriesOf(entries, 'ended').flatMap(({ data }) =>
    data.kind === 'delivered' ? data.delivery : [],
  );
  return deliveries.at(-1)?.cautions?.shown ?? [];
}
