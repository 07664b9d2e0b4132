import type { Rates, TokenUsage } from '../ports/model.ts';

export interface Spend {
  tokens: number;
  usd: number;
}

export const NO_SPEND: Spend = { tokens: 0, usd: 0 };

/** What counts against the limits: settled calls, and reservations that were never settled. */
export interface Spent {
  issue: Spend;
  day: Spend;
}

/** What a task's finished model calls came to. `usd` is null once any of them had no price. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  usd: number | null;
}

export interface SpendLimits {
  issueUsd: number;
  issueTokens: number;
  dayUsd: number;
  dayTokens: number;
}

export type SpendLimit = keyof SpendLimits;

/** A reply with less room than this is unlikely to hold a whole tool call, so it is not worth paying for. */
const MIN_OUTPUT_TOKENS = 512;
export const MAX_OUTPUT_TOKENS = 32_000;

function ratesFor(inputTokens: number, price: Rates): Rates {
  return price.long && inputTokens > price.long.above ? price.long : price;
}

export function spendOf(usage: TokenUsage, price: Rates | null): Spend {
  const { inputTokens, cachedTokens, cacheWriteTokens = 0, outputTokens } = usage;
  const tokens = inputTokens + outputTokens;
  if (!price) return { tokens, usd: 0 };
  const { input, cached, cacheWrite = input, output } = ratesFor(inputTokens, price);
  const fresh = inputTokens - cachedTokens - cacheWriteTokens;
  const usd = fresh * input + cachedTokens * cached + cacheWriteTokens * cacheWrite + outputTokens * output;
  return { tokens, usd: usd / 1e6 };
}

export function subtract(a: Spend, b: Spend): Spend {
  return { tokens: a.tokens - b.tokens, usd: a.usd - b.usd };
}

/** The first limit that leaves no room for `need`. */
export function limitInTheWay(limits: SpendLimits, spent: Spent, need: Spend): SpendLimit | null {
  if (spent.issue.usd + need.usd > limits.issueUsd) return 'issueUsd';
  if (spent.issue.tokens + need.tokens > limits.issueTokens) return 'issueTokens';
  if (spent.day.usd + need.usd > limits.dayUsd) return 'dayUsd';
  if (spent.day.tokens + need.tokens > limits.dayTokens) return 'dayTokens';
  return null;
}

/** The most that a call can cost: all its input is written to the cache, and the reply reaches its cap. */
export function worstCase(inputTokens: number, outputTokens: number, price: Rates | null): Spend {
  return spendOf({ inputTokens, cachedTokens: 0, cacheWriteTokens: inputTokens, outputTokens }, price);
}

/** The largest output cap that keeps a call within every limit, or the room that even a small call would need. */
export function fitCall(
  limits: SpendLimits,
  spent: Spent,
  inputTokens: number,
  price: Rates | null,
): { outputTokens: number } | { need: Spend } {
  const need = worstCase(inputTokens, MIN_OUTPUT_TOKENS, price);
  if (limitInTheWay(limits, spent, need)) return { need };
  const tokensLeft = Math.min(limits.issueTokens - spent.issue.tokens, limits.dayTokens - spent.day.tokens);
  const usdLeft = Math.min(limits.issueUsd - spent.issue.usd, limits.dayUsd - spent.day.usd);
  const rates = price && ratesFor(inputTokens, price);
  const affordable = rates?.output
    ? (usdLeft * 1e6 - inputTokens * (rates.cacheWrite ?? rates.input)) / rates.output
    : Infinity;
  return { outputTokens: Math.floor(Math.min(MAX_OUTPUT_TOKENS, tokensLeft - inputTokens, affordable)) };
}

export const DAY_MS = 24 * 3_600_000;

/** The UTC day that the daily limits count by. */
export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}
