/** From an evaluation's results to its report. */

import { LEVELS } from '../../../core/eval/graders/finding.ts';
import { gradeTrial } from '../../../core/eval/graders/grade.ts';
import { type EvaluationResults, isGraded, type JournalOf, type TrialResult } from '../../../core/eval/result.ts';
import { casesNeeded } from '../../../core/eval/statistics/paired.ts';
import { CONFIDENCE } from '../../../core/eval/statistics/rates.ts';
import { NO_SPEND } from '../../../core/run/budget.ts';
import type { JournalEntry } from '../../../core/run/journal.ts';
import { clip } from '../../../core/text/markdown.ts';
import { iso } from '../../insight/views/parts.ts';
import { usageView } from '../../insight/views/run.ts';
import { offlinePage } from '../../web/offline-page.ts';
import { comparisonsOf } from './comparisons.ts';
import { gateFor } from './gate.ts';
import { ModelGrader, type ModelGraderParts } from './model-grader.ts';
import type { EvaluationReport, ModelLabel, TrialReport, UsageReport } from './report.ts';
import { type Paint, reportText } from './text.ts';
import { ranked, totalUsage, variantReport } from './variants.ts';

const OUTPUT_LENGTH = 2_000;

export interface ReportOptions {
  journalOf: JournalOf;
  /** The resolved rate, from 0 to 1, that every variant must reach. Without it there is no gate. */
  threshold?: number;
  /** What it spends here is added to the results' `spent`. */
  grader?: ModelGraderParts;
}

export interface Reported {
  /** Its `gate` has the verdict for the threshold. */
  report: EvaluationReport;
  /** With no line break at its end. */
  text(paint?: Paint): string;
  json(): string;
  /** For the top of the output folder, from where it links to the traces. */
  html(): Promise<string>;
}

export async function reportEvaluation(results: EvaluationResults, options: ReportOptions): Promise<Reported> {
  const { journalOf, threshold, grader: parts } = options;
  const grader = parts && new ModelGrader(parts);
  const { trials, graderUsage } = await gradeAll(results, journalOf, grader);
  const graderSpent = grader?.spent ?? NO_SPEND;
  const trialsOf = (name: string) => trials.filter(({ variant }) => variant === name);
  const variants = ranked(results.variants.map((variant) => variantReport(variant, trialsOf(variant.name))));
  const comparisons = comparisonsOf(variants, trials);
  const report: EvaluationReport = {
    id: results.id,
    suite: results.suite,
    started_at: iso(results.startedAt),
    trials_each: results.trialsEach,
    confidence: CONFIDENCE,
    cap: results.cap,
    spent: { usd: results.spent.usd + graderSpent.usd, tokens: results.spent.tokens + graderSpent.tokens },
    variants,
    comparisons,
    cases_needed: casesNeeded(comparisons.length),
    gate: threshold === undefined ? null : gateFor(variants, threshold),
    model_grader: parts ? { model: parts.model.name, usage: graderUsage } : null,
    cases: results.cases.map(({ name, hash, instruction }) => ({ name, hash, instruction })),
    trials,
  };
  return {
    report,
    text: (paint) => reportText(report, paint),
    json: () => `${JSON.stringify(report, null, 2)}\n`,
    html: () => offlinePage('evaluation', report),
  };
}

async function gradeAll(results: EvaluationResults, journalOf: JournalOf, grader: ModelGrader | undefined) {
  const instructions = new Map(results.cases.map(({ name, instruction }) => [name, instruction]));
  const trials: TrialReport[] = [];
  const usages: UsageReport[] = [];
  // The loops share one iterator, so each trial is taken once.
  const waiting = results.trials.entries();
  async function gradeWaiting() {
    for (const [index, trial] of waiting) {
      const entries = isGraded(trial) ? await journalOf(trial) : [];
      const work = { instruction: instructions.get(trial.case) ?? '', entries, patch: trial.patch ?? '' };
      const judgement = entries.length > 0 ? await grader?.judge(trial, work) : undefined;
      if (judgement) usages[index] = judgement.usage;
      trials[index] = trialReport(trial, entries, judgement?.label ?? null);
    }
  }
  await Promise.all(Array.from({ length: grader?.callsAtOnce ?? 1 }, gradeWaiting));
  return { trials, graderUsage: totalUsage(usages) };
}

function trialReport(trial: TrialResult, entries: readonly JournalEntry[], label: ModelLabel | null): TrialReport {
  const { verdict } = trial;
  return {
    case: trial.case,
    variant: trial.variant,
    number: trial.number,
    verdict: verdict.kind,
    cause: verdict.cause,
    message: verdict.kind === 'infrastructure' ? verdict.message : null,
    usage: usageView(trial.usage),
    ms: trial.ms,
    steps: trial.steps,
    retries: trial.retries,
    checks: trial.checks.map(({ command, result, ms, output }) => {
      return { command, result, ms, output: result === 'passed' ? '' : clip(output, OUTPUT_LENGTH) };
    }),
    findings: isGraded(trial) ? gradeTrial(trial, entries).map((each) => ({ level: LEVELS[each.kind], ...each })) : [],
    model_labelled: label,
    trace: trial.trace,
  };
}
