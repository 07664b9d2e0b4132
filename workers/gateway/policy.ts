import ipaddr from 'ipaddr.js';
import type { NetworkPolicy } from '../../core/ports/sandbox.ts';
import { type Destination, parseDestinations } from './destination.ts';

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
/** Azure's service for its own virtual machines, which sits in a public range. */
const AZURE_PLATFORM_ADDRESS = '168.63.129.16';

/** Which of a destination's addresses may be reached. Judged on its name alone, before any look-up. */
export type Access = 'any' | 'public' | 'none';

export function accessTo({ host, port }: Destination, policy: NetworkPolicy): Access {
  let access: Access = policy.anyPublicHost ? 'public' : 'none';
  for (const entry of policy.hosts) {
    const isWildcard = entry.startsWith('*.');
    const listed = parseDestinations(isWildcard ? entry.slice(2) : entry).find((each) => each.port === port);
    if (listed === undefined) continue;
    if (!isWildcard && host === listed.host) return 'any';
    if (isWildcard && host.endsWith(`.${listed.host}`)) access = 'public';
  }
  return access;
}

/** False for every special range, among them the IPv6 ones that wrap an IPv4 address. */
export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address) || address === AZURE_PLATFORM_ADDRESS) return false;
  const parsed = ipaddr.parse(address);
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6));
}
