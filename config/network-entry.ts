import { isIPv6 } from 'node:net';
import { text } from './fields.ts';

const HOST_NAME = /^(\*\.)?[a-z0-9_][a-z0-9_-]*(\.[a-z0-9_][a-z0-9_-]*)*$/;

/** An entry of `permissions.network`, in lower case. */
export const networkEntry = text
  .toLowerCase()
  .refine(isNetworkEntry, 'Expected setup, host, host:port or *.domain, with no https:// and no path.');

function isNetworkEntry(entry: string): boolean {
  const [, host = '', port = '443'] = /^(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  const isBracketed = host.startsWith('[') && host.endsWith(']');
  return (isBracketed ? isIPv6(host.slice(1, -1)) : HOST_NAME.test(host)) && Number(port) > 0 && Number(port) < 65_536;
}
