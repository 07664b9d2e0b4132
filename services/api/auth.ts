import { createHash, timingSafeEqual } from 'node:crypto';
import type { Handler, MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { ApiError } from './http.ts';

const COOKIE = 'drover_token';

function matches(given: string | undefined, token: string): boolean {
  const hash = (text: string) => createHash('sha256').update(text).digest();
  return given !== undefined && timingSafeEqual(hash(given), hash(token));
}

function unauthorized(): ApiError {
  const message =
    'Send `Authorization: Bearer TOKEN`, or in a browser open `/?token=TOKEN`. The token is `server.token`, or else in the start-up link.';
  return new ApiError(401, 'unauthorized', message);
}

/** The cookie only reads, since browsers also send it for pages on this host's other ports. */
export function requireToken(token: string): MiddlewareHandler {
  return (context, next) => {
    const bearer = /^Bearer +(.+)$/i.exec(context.req.header('authorization') ?? '')?.[1];
    const cookie = context.req.method === 'GET' ? getCookie(context, COOKIE) : undefined;
    if (!matches(bearer ?? cookie, token)) throw unauthorized();
    return next();
  };
}

/** The start-up link. It trades the token in its address for a cookie. */
export function signIn(token: string): Handler {
  return (context) => {
    if (!matches(context.req.query('token') ?? getCookie(context, COOKIE), token)) throw unauthorized();
    setCookie(context, COOKIE, token, { httpOnly: true, sameSite: 'Strict' });
    return context.redirect('/api/v1/tasks');
  };
}
