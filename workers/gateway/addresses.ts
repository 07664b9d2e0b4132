import type { LookupAddress } from 'node:dns';
import { isIP } from 'node:net';
import { bareHost } from '../../support/outbound/proxies.ts';
import { type Access, isPublicAddress } from './policy.ts';

/** Where only a proxy can look names up, our own look-up may hang instead of failing. */
const LOOK_UP_BEHIND_PROXY_MS = 3_000;
/** Names that no public host has. */
const INTERNAL_NAME = /^[^.]+$|\.(localhost|localdomain|local|internal|intranet|lan|home|corp|svc|arpa)$/;

export type Resolver = (name: string) => Promise<LookupAddress[]>;

/**
 * The addresses of `host` that `access` allows, from one look-up, or null if there are none. Behind a proxy the list is
 * empty when the look-up is left to the proxy.
 */
export async function allowedAddresses(
  host: string,
  access: Exclude<Access, 'none'>,
  resolve: Resolver,
  isProxied: boolean,
): Promise<LookupAddress[] | null> {
  if (isProxied && access === 'any') return [];
  const family = isIP(bareHost(host));
  const lookUp = () => (isProxied ? orNothing(resolve(host)) : resolve(host));
  const found = family === 0 ? await lookUp() : [{ address: bareHost(host), family }];
  if (isProxied && found.length === 0) return INTERNAL_NAME.test(host) ? null : [];
  const allowed = found.filter(({ address }) => access === 'any' || isPublicAddress(address));
  return allowed.length > 0 ? allowed : null;
}

function orNothing(lookUp: Promise<LookupAddress[]>): Promise<LookupAddress[]> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, LOOK_UP_BEHIND_PROXY_MS, []);
    lookUp.then(resolve, () => resolve([])).finally(() => clearTimeout(timer));
  });
}
