import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { Context } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { Misconfiguration } from '../../core/errors.ts';
import { ApiError } from './http.ts';

const COOKIE_SECONDS = 30 * 24 * 3600;

function matches(given: string | undefined, secret: string): boolean {
  const hash = (text: string) => createHash('sha256').update(text).digest();
  return given !== undefined && timingSafeEqual(hash(given), hash(secret));
}

export function unauthorized(): ApiError {
  const message =
    'Send `Authorization: Bearer TOKEN`, or in a browser open `/?token=TOKEN`. The token is `server.token`, or else in the start-up link.';
  return new ApiError(401, 'unauthorized', message);
}

/** The token, and the cookie that a browser trades it for. */
export class Credentials {
  readonly #token: string;
  readonly #cookie: { name: string; value: string };

  constructor(written: string) {
    // A token from a file often ends in a line break, which no header can hold.
    const token = written.trim();
    if (token === '') {
      const fix = "Set `server.token`, or delete the data directory's `token` file to get a new one.";
      throw new Misconfiguration("The API's token is empty, which would let anyone in.", fix);
    }
    const derive = (purpose: string) => createHmac('sha256', token).update(purpose).digest('hex');
    this.#token = token;
    // Browsers keep one set of cookies for all of a host's ports, so each Drover's needs a name of its own.
    this.#cookie = { name: `drover_${derive('name').slice(0, 8)}`, value: derive('value') };
  }

  areIn(context: Context): boolean {
    const bearer = /^Bearer +(.+)$/i.exec(context.req.header('authorization') ?? '')?.[1];
    return matches(bearer, this.#token) || matches(getCookie(context, this.#cookie.name), this.#cookie.value);
  }

  /** Sets the cookie if the token is right. */
  signIn(context: Context, token: string, { secure }: { secure: boolean }): boolean {
    if (!matches(token.trim(), this.#token)) return false;
    const { name, value } = this.#cookie;
    setCookie(context, name, value, { httpOnly: true, sameSite: 'Strict', secure, maxAge: COOKIE_SECONDS });
    return true;
  }
}
