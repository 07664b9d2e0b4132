export interface Destination {
  /** In its one canonical spelling: lower case, no final dot, and an IPv6 address in brackets. */
  host: string;
  port: number;
}

const WEB_PORTS = [80, 443];
const AUTHORITY = /^(\[[^\]]+\]|[^\s:/\\?#@]+)(?::(\d{1,5}))?$/;
/** Narrower than a URL allows, since these names are shown to people and copied into policies. */
const HOST = /^(?:\[[\da-f:]+\]|(?=.{1,253}$)[\w-]+(?:\.[\w-]+)*)$/;

/** What `host:port` names, or for a bare `host` its two web ports. Empty if `authority` is neither. */
export function parseDestinations(authority: string): Destination[] {
  const [, name, port] = AUTHORITY.exec(authority) ?? [];
  if (name === undefined || !URL.canParse(`http://${name}`)) return [];
  const host = new URL(`http://${name}`).hostname.replace(/\.$/, '');
  if (!HOST.test(host)) return [];
  if (port === undefined) return WEB_PORTS.map((webPort) => ({ host, port: webPort }));
  return Number(port) >= 1 && Number(port) <= 65_535 ? [{ host, port: Number(port) }] : [];
}

/** The entry of a policy that allows `destination`. */
export function policyEntry({ host, port }: Destination): string {
  return WEB_PORTS.includes(port) ? host : `${host}:${port}`;
}
