import type { Spend, SpendLimits } from '../run/budget.ts';
import type { Budget } from '../settings.ts';
import type { EvaluationResults } from './result.ts';

export type Cap = EvaluationResults['cap'];

const DEFAULT_CAP = { usd: 10, tokens: 20_000_000 };

/** What is asked for, or else what the evaluation had. Only a cap in tokens holds an unpriced model. */
export function capOf(
  asked: { usd?: number; tokens?: number },
  earlier: Cap | undefined,
  budget: Budget,
  isPriced: boolean,
): Cap {
  return {
    usd: asked.usd ?? earlier?.usd ?? Math.min(DEFAULT_CAP.usd, budget.dayUsd),
    tokens: asked.tokens ?? earlier?.tokens ?? (isPriced ? null : Math.min(DEFAULT_CAP.tokens, budget.dayTokens)),
  };
}

/** An evaluation's calls are charged to it in place of the day. */
export function limitsUnder(cap: Cap): Pick<SpendLimits, 'dayUsd' | 'dayTokens'> {
  return { dayUsd: cap.usd, dayTokens: cap.tokens ?? Number.MAX_SAFE_INTEGER };
}

export function isWithin(cap: Cap, { usd, tokens }: Spend): boolean {
  return usd <= cap.usd && tokens <= (cap.tokens ?? Infinity);
}
