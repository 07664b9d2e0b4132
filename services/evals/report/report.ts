/** An evaluation's report, as its JSON has it. Fields may be added, but none is renamed. The page reads this too. */

import type { Finding, FindingKind, LEVELS } from '../../../core/eval/graders/finding.ts';
import type { ModelVerdict } from '../../../core/eval/graders/model-verdict.ts';
import type { HiddenCheck, TrialVerdict } from '../../../core/eval/result.ts';
import type { Interval } from '../../../core/eval/statistics/rates.ts';

export interface UsageReport {
  input_tokens: number;
  output_tokens: number;
  /** Null if a model's price was not known. */
  usd: number | null;
}

/** A model's opinion. It is in no rate, rank or gate. */
export type ModelLabel = ModelVerdict | { verdict: 'not_judged'; reason: string; concerns: [] };

export interface TrialReport {
  case: string;
  variant: string;
  number: number;
  verdict: TrialVerdict['kind'];
  cause: TrialVerdict['cause'];
  /** What went wrong, for a failure of the infrastructure. */
  message: string | null;
  usage: UsageReport;
  ms: number;
  steps: number;
  retries: number;
  /** The hidden ones. `output` is shortened, and empty for one that passed. */
  checks: HiddenCheck[];
  findings: (Finding & { level: (typeof LEVELS)[FindingKind] })[];
  model_labelled: ModelLabel | null;
  /** From the folder of the report. */
  trace: string | null;
}

/** A rate, a mean or a median is of the graded trials alone, and null if there are none. */
export interface VariantReport {
  name: string;
  /** Equal rates share a rank. */
  rank: number | null;
  model: string;
  agent: string;
  workflow_hash: string;
  trials: Record<'planned' | 'graded' | TrialVerdict['kind'], number>;
  /** Those with a graded trial. */
  cases: number;
  resolved_rate: number | null;
  interval: Interval | null;
  /** Of all its trials, graded or not. */
  usage: UsageReport;
  usd_per_trial: number | null;
  tokens_per_trial: number | null;
  /** Null too if it is unpriced or free. */
  resolved_per_usd: number | null;
  median_ms: number | null;
  median_steps: number | null;
  /** How many trials had each cause. */
  causes: Record<Exclude<TrialVerdict['kind'], 'resolved'>, Partial<Record<TrialVerdict['cause'], number>>>;
  /** How many graded trials had each kind of finding. */
  flags: Record<FindingKind, number>;
  model_labelled: Record<ModelLabel['verdict'], number> | null;
}

/** `a` did at least as well as `b` on the `cases` that both have a graded trial of. */
export interface Comparison {
  a: string;
  b: string;
  cases: number;
  wins: number;
  losses: number;
  difference: number | null;
  p_value: number;
  adjusted_p_value: number;
  verdict: 'significant' | 'within_noise' | 'too_few_cases';
}

export interface Gate {
  /** From 0 to 1. */
  threshold: number;
  passed: boolean;
  failures: { variant: string; reason: 'below_threshold' | 'incomplete' }[];
}

export interface EvaluationReport {
  id: string;
  suite: string;
  started_at: string;
  trials_each: number;
  confidence: number;
  cap: { usd: number; tokens: number | null };
  /** What counts against the cap. Calls of a model with no price add nothing to `usd`. */
  spent: { usd: number; tokens: number };
  /** Best first. */
  variants: VariantReport[];
  comparisons: Comparison[];
  /** The fewest cases on which a comparison could be significant. */
  cases_needed: number;
  gate: Gate | null;
  model_grader: { model: string; usage: UsageReport } | null;
  cases: { name: string; hash: string; instruction: string }[];
  trials: TrialReport[];
}
