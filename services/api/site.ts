/** Keeps other sites, which a person's browser may also have open, away from Drover. */

import { isIP } from 'node:net';
import type { Context } from 'hono';
import { ApiError } from './http.ts';
import type { ApiParts } from './parts.ts';

type Site = ApiParts['site'];

/** The address that was asked for. Its host is the `Host` header's. */
const addressOf = (context: Context) => new URL(context.req.url);

const bare = (hostname: string) => hostname.toLowerCase().replace(/^\[|\]$|\.$/g, '');

export function isLoopback(hostname: string): boolean {
  return /^(localhost|.+\.localhost|127(\.\d+){3}|::1)$/.test(bare(hostname));
}

/** Nobody can point a public name of theirs at an address, or at a name with no dot, such as a Compose service's. */
function isOwnName(name: string, { host, url }: Site): boolean {
  if (isLoopback(name) || name === bare(host) || (url !== null && name === bare(new URL(url).hostname))) return true;
  return !isLoopback(host) && (isIP(name) !== 0 || !name.includes('.'));
}

/** Any port will do, since one may be forwarded or published under another number. */
export function requireOwnHost(context: Context, site: Site): void {
  const { hostname } = addressOf(context);
  if (isOwnName(bare(hostname), site)) return;
  const message = `Drover does not answer to the name ${hostname}. Use localhost, or set \`server.url\` to the address that people open.`;
  throw new ApiError(403, 'foreign_host', message);
}

/** Browsers say where a request comes from. To them, another port of the same host is `same-site`. */
export function requireSameOrigin(context: Context, { url }: Site): void {
  const [origin, relation] = [context.req.header('origin'), context.req.header('sec-fetch-site')];
  const { host } = addressOf(context);
  const isOwnOrigin = origin === undefined || [url, `http://${host}`, `https://${host}`].includes(origin);
  if (isOwnOrigin && [undefined, 'same-origin', 'none'].includes(relation)) return;
  const message = `Drover takes no requests from other sites${origin ? `, such as ${origin}` : ''}. If that is its own address behind a proxy, set \`server.url\` to it.`;
  throw new ApiError(403, 'cross_site', message);
}

/** Whether the browser came by `server.url`, and that is encrypted. */
export function isSecure(context: Context, { url }: Site): boolean {
  return url !== null && new URL(url).origin === `https://${addressOf(context).host}`;
}
