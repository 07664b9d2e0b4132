import ipaddr from 'ipaddr.js';
import type { NetworkPolicy } from '../../core/ports/sandbox.ts';
import { type Destination, parseDestinations } from './destination.ts';

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
/** Azure's service for its own virtual machines, which sits in a public range. */
const AZURE_PLATFORM_ADDRESS = '168.63.129.16';

/** Which of a destination's addresses may be reached. Judged on its name alone, before any look-up. */
export type Access = 'any' | 'public' | 'none';

export function accessTo(destination: Destination, { hosts, publicHosts }: NetworkPolicy): Access {
  const matches = hosts.filter((entry) => allows(entry, destination));
  if (matches.some((entry) => !entry.startsWith('*.'))) return 'any';
  const isAllowed =
    matches.length > 0 || publicHosts === 'any' || publicHosts.some((entry) => allows(entry, destination));
  return isAllowed ? 'public' : 'none';
}

function allows(entry: string, { host, port }: Destination): boolean {
  const isWildcard = entry.startsWith('*.');
  return parseDestinations(isWildcard ? entry.slice(2) : entry).some(
    (listed) => listed.port === port && (isWildcard ? host.endsWith(`.${listed.host}`) : host === listed.host),
  );
}

/** False for every special range, among them the IPv6 ones that wrap an IPv4 address. */
export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address) || address === AZURE_PLATFORM_ADDRESS) return false;
  const parsed = ipaddr.parse(address);
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6));
}
