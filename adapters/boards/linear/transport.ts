import { Misconfiguration, messageOf, Outage } from '../../../core/errors.ts';
import type { RateBudget } from '../../../core/ports/rate-budget.ts';
import { limitedFor } from './headers.ts';

/** What requests for data and requests for tokens have in common. */

export const SERVICE = 'Linear';
export const DEADLINE_MS = 30_000;

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

/** Throws if a secret sent there could be read on its way. */
export function insistOnHttps(endpoint: string): void {
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  const isSafe = url?.protocol === 'https:' || (url?.protocol === 'http:' && LOOPBACK.includes(url.hostname));
  if (!isSafe) throw wrongEndpoint('is not an https URL');
}

export function wrongEndpoint(problem: string): Misconfiguration {
  return new Misconfiguration(
    `tracker.provider.endpoint ${problem}.`,
    "Set it to Linear's GraphQL URL, or remove it to use the default.",
  );
}

/** Makes every caller stay away for as long as these headers ask. */
export async function backOff(rateBudget: RateBudget, headers: Headers): Promise<Outage> {
  const retryAt = Date.now() + limitedFor(headers);
  await rateBudget.pauseUntil(retryAt);
  return new Outage(SERVICE, 'its rate limit was reached', { retryAt });
}

/** For a request that got no reply. */
export function silence(error: unknown): Outage {
  return new Outage(SERVICE, describeSilence(error), { cause: error });
}

function describeSilence(error: unknown): string {
  if (!(error instanceof Error)) return messageOf(error);
  if (error.name === 'TimeoutError') return `it did not answer within ${DEADLINE_MS / 1000} seconds`;
  // `fetch` says only "fetch failed", and keeps the reason in the cause.
  return messageOf(error.cause ?? error) || error.message;
}
