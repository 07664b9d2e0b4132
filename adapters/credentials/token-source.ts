import { isDeepStrictEqual } from 'node:util';
import { Outage } from '../../core/errors.ts';

/**
 * Gives the token for one request. Told of one that the service has `refused`, it gives another if it can. A fixed key
 * is the source that always gives the same.
 */
export type TokenSource<Token = string> = (refused?: Token) => Promise<Token>;

/** A replacement can die too before it is used, but not again and again. */
const MOST_TRIES = 4;

export interface SignedRequest<Token, Reply> {
  service: string;
  send(token: Token): Promise<Reply>;
  /** Whether the service turned the token away, and so did nothing. */
  isRefusal(reply: Reply): boolean;
}

/** Repeats a request with a new token for as long as that can help. A refusal is returned if there is no new one. */
export async function sendWithToken<Token, Reply>(
  source: TokenSource<Token>,
  { service, send, isRefusal }: SignedRequest<Token, Reply>,
): Promise<Reply> {
  let token = await source();
  for (let tries = 1; ; tries++) {
    const reply = await send(token);
    if (!isRefusal(reply)) return reply;
    if (tries === MOST_TRIES) throw new Outage(service, 'it refuses tokens that have only just been issued');
    const next = await source(token);
    if (isDeepStrictEqual(next, token)) return reply;
    token = next;
  }
}
