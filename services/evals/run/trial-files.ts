/** What an evaluation writes of its trials, in Drover's formats and in other tools'. */

import { keyOf, type PlannedTrial, type TrialName } from '../../../core/eval/plan.ts';
import { type EvaluationResults, isGraded, type JournalOf, type TrialResult } from '../../../core/eval/result.ts';
import { entriesOf, type JournalEntry } from '../../../core/run/journal.ts';
import { agentOf, toAtif } from '../../insight/atif.ts';
import { eventView } from '../../insight/views/run.ts';
import { traceFile } from '../../web/trace-file.ts';
import type { OutputFolder } from './output-folder.ts';
import type { Journals } from './trial-runner.ts';

const JOURNAL = 'journal.jsonl';

const pathOf = (trial: TrialName, name: string) => `trials/${keyOf(trial)}/${name}`;
const jsonLines = (items: readonly object[]) => items.map((item) => `${JSON.stringify(item)}\n`).join('');

/** Returns the path of the trace, if anything was recorded. */
export async function writeTrialFiles(
  folder: OutputFolder,
  { contender }: PlannedTrial,
  result: TrialResult,
  { work, grading }: Journals,
): Promise<string | null> {
  // A trial delivers nothing, so its record does not say that it did.
  const entries = work.filter(({ type, data }) => type !== 'ended' || data.kind !== 'delivered');
  if (entries.length === 0) return null;
  const write = (name: string, text: string) => folder.write(pathOf(result, name), text);
  const identifier = keyOf(result);
  write(JOURNAL, jsonLines(entries));
  if (result.patch !== null) write('patch.diff', result.patch);

  const trajectory = toAtif({ identifier, agent: agentOf(contender.variant.agent), entries });
  if (trajectory.steps.length > 0) write('trajectory.json', `${JSON.stringify(trajectory, null, 2)}\n`);

  const title = `${result.variant}, trial ${result.number}: ${result.verdict.kind.replace('_', ' ')}`;
  const events = asOneRun({ work: entries, grading }).map(eventView);
  write('trace.html', await traceFile({ identifier: result.case, title, runs: [{ id: identifier, events }] }));
  return pathOf(result, 'trace.html');
}

/** The viewer opens at the last run, and a trial's reader wants the work with the hidden checks after it. */
function asOneRun({ work, grading }: Journals): JournalEntry[] {
  const checks = entriesOf(grading, 'check').map((entry) => ({
    ...entry,
    data: { ...entry.data, command: `hidden: ${entry.data.command}` },
  }));
  return [...work, ...checks, ...entriesOf(grading, 'ended').slice(-1)].map((entry, index) => ({
    ...entry,
    seq: index + 1,
  }));
}

export function journalsIn(folder: OutputFolder): JournalOf {
  return async (trial) => {
    const lines = folder.read(pathOf(trial, JOURNAL))?.split('\n') ?? [];
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  };
}

/** SWE-bench takes one prediction for each instance, so each round of trials has a file of its own. */
export function writePredictions(folder: OutputFolder, { variants, trialsEach, trials }: EvaluationResults): void {
  for (const { name } of variants) {
    for (let number = 1; number <= trialsEach; number++) {
      const predictions = trials
        .filter((trial) => trial.variant === name && trial.number === number && isGraded(trial))
        .map((trial) => ({ instance_id: trial.case, model_name_or_path: name, model_patch: trial.patch }));
      if (predictions.length > 0) folder.write(`predictions/${name}.${number}.jsonl`, jsonLines(predictions));
    }
  }
}
