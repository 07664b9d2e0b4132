/** How the page reads trials. */

import type { EvaluationReport, TrialReport } from '../../../evals/report/report.ts';
import type { IconName, Tone } from '../ui/icon.tsx';

export const LOOKS: Record<TrialReport['verdict'], { icon: IconName; tone: Tone }> = {
  resolved: { icon: 'check', tone: 'good' },
  unresolved: { icon: 'close', tone: 'bad' },
  infrastructure: { icon: 'alert', tone: 'plain' },
  not_run: { icon: 'backlog', tone: 'plain' },
};

export type CaseRow = EvaluationReport['cases'][number] & {
  /** Each variant's trials, in the order of the ranking. */
  cells: TrialReport[][];
};

export function rowsOf({ cases, variants, trials }: EvaluationReport): CaseRow[] {
  const rows = new Map(cases.map((each): [string, CaseRow] => [each.name, { ...each, cells: variants.map(() => []) }]));
  const places = new Map(variants.map(({ name }, place) => [name, place]));
  for (const trial of trials.toSorted((a, b) => a.number - b.number)) {
    rows.get(trial.case)?.cells[places.get(trial.variant) ?? -1]?.push(trial);
  }
  return [...rows.values()];
}

export function flagsIn({ findings }: TrialReport): TrialReport['findings'] {
  return findings.filter(({ level }) => level !== 'run');
}

/** Whatever the names hold, it stays a path beside the report. */
export function traceAddress(trace: string, step?: number): string {
  const path = trace.split('/').map(encodeURIComponent).join('/');
  return `./${path}${step ? `#step=${step}` : ''}`;
}
