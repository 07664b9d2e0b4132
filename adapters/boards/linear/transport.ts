import { Misconfiguration, Outage, rootCause } from '../../../core/errors.ts';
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
  const isLate = error instanceof Error && error.name === 'TimeoutError';
  const detail = isLate ? `it did not answer within ${DEADLINE_MS / 1000} seconds` : rootCause(error);
  return new Outage(SERVICE, detail, { cause: error });
}
