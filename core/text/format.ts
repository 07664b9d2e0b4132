import type { Usage } from '../run/budget.ts';

/** Small amounts keep enough digits never to read as nothing. */
export function dollars(usd: number): string {
  if (usd > 0 && usd < 0.0001) return 'under $0.0001';
  return `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

export function count(amount: number): string {
  return amount.toLocaleString('en-US');
}

export function plural(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

/** A share in points of a hundred. Only all or nothing reads as 100 or 0. */
export function points(share: number, digits = 0): string {
  const least = 10 ** -digits;
  const shown = share > 0 && share < 1 ? Math.min(Math.max(100 * share, least), 100 - least) : 100 * share;
  return String(Number(shown.toFixed(digits)));
}

export function percent(share: number, digits = 0): string {
  return `${points(share, digits)}%`;
}

export function duration(ms: number): string {
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** Short enough for a column. */
export function elapsed(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)}ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function utcMinute(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

export function shortSha(sha: string): string {
  return sha.slice(0, 7);
}

export function cost(usage: Usage): string {
  const tokens = plural(usage.inputTokens + usage.outputTokens, 'token');
  return usage.usd === null ? `${tokens} (the model's price is not known)` : `${dollars(usage.usd)} (${tokens})`;
}

/** What a person approves must hold nothing that they cannot see, such as a mark that reverses the text. */
export function withNothingHidden(text: string): string {
  return text.replace(/[^\P{C}\n\t]|[^\P{Z} ]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}
