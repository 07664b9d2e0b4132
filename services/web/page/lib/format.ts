import { dollars } from '../../../../core/text/format.ts';

export { count, dollars, elapsed, plural, shortSha } from '../../../../core/text/format.ts';

const compactNumber = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });
const dayAndMonth = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export function compact(amount: number): string {
  return compactNumber.format(amount).replace('K', 'k');
}

/** The next of 1, 2, 5, 10, 20 and so on. */
export function roundedUp(amount: number): number {
  const unit = 10 ** Math.floor(Math.log10(amount));
  return unit * ([1, 2, 5].find((factor) => unit * factor >= amount) ?? 10);
}

export function ago(time: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)}h ago` : dayAndMonth.format(new Date(time));
}

export function moment(time: string): string {
  return dateAndTime.format(new Date(time));
}

/** Dollars, or tokens where the price is not known. */
export function spent(usage: { input_tokens: number; output_tokens: number; usd: number | null }): string {
  return usage.usd === null ? `${compact(usage.input_tokens + usage.output_tokens)} tokens` : dollars(usage.usd);
}

/** `needs_approval` becomes `Needs approval`. */
export function inWords(code: string): string {
  return code.replaceAll('_', ' ').replace(/^./, (first) => first.toUpperCase());
}
