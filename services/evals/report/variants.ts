/** Each variant's figures, and their ranking. */

import { type FindingKind, LEVELS } from '../../../core/eval/graders/finding.ts';
import type { Variant } from '../../../core/eval/result.ts';
import { median, resolvedRate, type Score, sum, wilsonInterval } from '../../../core/eval/statistics/rates.ts';
import type { ModelLabel, TrialReport, UsageReport, VariantReport } from './report.ts';

export function hasScore({ verdict }: TrialReport): boolean {
  return verdict === 'resolved' || verdict === 'unresolved';
}

/** By case, for the cases that have a graded trial. */
export function scoresOf(trials: readonly TrialReport[]): Map<string, Score> {
  const scores = new Map<string, Score>();
  for (const trial of trials.filter(hasScore)) {
    const { resolved, graded } = scores.get(trial.case) ?? { resolved: 0, graded: 0 };
    scores.set(trial.case, { resolved: resolved + Number(trial.verdict === 'resolved'), graded: graded + 1 });
  }
  return scores;
}

/** Its price is not known if that of any part is not. A trial that called no model has no price to know. */
export function totalUsage(parts: readonly UsageReport[]): UsageReport {
  const used = parts.filter((part) => tokensOf(part) > 0);
  return {
    input_tokens: sum(used.map((part) => part.input_tokens)),
    output_tokens: sum(used.map((part) => part.output_tokens)),
    usd: used.some(({ usd }) => usd === null) ? null : sum(used.map(({ usd }) => usd ?? 0)),
  };
}

export function tokensOf({ input_tokens, output_tokens }: UsageReport): number {
  return input_tokens + output_tokens;
}

export function variantReport(variant: Variant, trials: readonly TrialReport[]): VariantReport {
  const graded = trials.filter(hasScore);
  const scores = [...scoresOf(trials).values()];
  const rate = resolvedRate(scores);
  const used = totalUsage(graded.map(({ usage }) => usage));
  const ending = (kind: TrialReport['verdict']) => trials.filter(({ verdict }) => verdict === kind);
  const perTrial = (total: number | null) => (total === null || graded.length === 0 ? null : total / graded.length);
  return {
    name: variant.name,
    rank: null,
    model: variant.model,
    agent: variant.agent,
    workflow_hash: variant.workflowHash,
    trials: {
      planned: trials.length,
      graded: graded.length,
      resolved: ending('resolved').length,
      unresolved: ending('unresolved').length,
      infrastructure: ending('infrastructure').length,
      not_run: ending('not_run').length,
    },
    cases: scores.length,
    resolved_rate: rate,
    interval: rate === null ? null : wilsonInterval(rate, scores.length),
    usage: totalUsage(trials.map(({ usage }) => usage)),
    usd_per_trial: perTrial(used.usd),
    tokens_per_trial: perTrial(tokensOf(used)),
    resolved_per_usd: used.usd ? ending('resolved').length / used.usd : null,
    median_ms: median(graded.map(({ ms }) => ms)),
    median_steps: median(graded.map(({ steps }) => steps)),
    causes: {
      unresolved: causesOf(ending('unresolved')),
      infrastructure: causesOf(ending('infrastructure')),
      not_run: causesOf(ending('not_run')),
    },
    flags: flagsOf(graded),
    model_labelled: labelsOf(graded.flatMap(({ model_labelled }) => model_labelled ?? [])),
  };
}

function causesOf(trials: readonly TrialReport[]): VariantReport['causes']['unresolved'] {
  const counts: VariantReport['causes']['unresolved'] = {};
  for (const { cause } of trials) counts[cause] = (counts[cause] ?? 0) + 1;
  return counts;
}

function flagsOf(trials: readonly TrialReport[]): VariantReport['flags'] {
  const having = (kind: string) => trials.filter(({ findings }) => findings.some((each) => each.kind === kind)).length;
  return Object.fromEntries(Object.keys(LEVELS).map((kind) => [kind, having(kind)])) as Record<FindingKind, number>;
}

function labelsOf(labels: readonly ModelLabel[]): VariantReport['model_labelled'] {
  const saying = (wanted: ModelLabel['verdict']) => labels.filter(({ verdict }) => verdict === wanted).length;
  return labels.length > 0
    ? { sound: saying('sound'), flawed: saying('flawed'), not_judged: saying('not_judged') }
    : null;
}

/** By resolved rate. Among equals, whoever touched tests and checks less comes first, and then whoever is cheaper. */
export function ranked(variants: readonly VariantReport[]): VariantReport[] {
  const rateOf = ({ resolved_rate }: VariantReport) => resolved_rate ?? -1;
  const doubtsOf = ({ flags }: VariantReport) => flags.weakened_tests + flags.changed_checks;
  const priceOf = ({ usd_per_trial }: VariantReport) => usd_per_trial ?? Number.MAX_VALUE;
  const rankOf = (variant: VariantReport) => 1 + variants.filter((other) => rateOf(other) > rateOf(variant)).length;
  return variants
    .toSorted((a, b) => rateOf(b) - rateOf(a) || doubtsOf(a) - doubtsOf(b) || priceOf(a) - priceOf(b))
    .map((variant) => ({ ...variant, rank: variant.resolved_rate === null ? null : rankOf(variant) }));
}
