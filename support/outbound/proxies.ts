import { BlockList, isIP } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { Misconfiguration } from '../../core/errors.ts';

const LOOPBACK = ['localhost', '127.0.0.0/8', '::1'];

export interface UpstreamProxy {
  /** With no credentials in it. */
  url: URL;
  /** What signs in to it, if anything does. */
  headers: { 'proxy-authorization'?: string };
}

export interface ProxyChooser {
  /** Null for a direct connection, as one to loopback always is. */
  proxyFor(url: URL): UpstreamProxy | null;
  /** The proxies' passwords, for hiding. */
  secrets: string[];
}

/** As with curl, a variable in lower case wins. */
export function proxiesOf(env: NodeJS.ProcessEnv): ProxyChooser & { hasProxy: boolean } {
  const nameOf = (lower: string) => (env[lower]?.trim() ? lower : lower.toUpperCase());
  const [http, https] = ['http_proxy', 'https_proxy'].map(nameOf).map((name) => parseProxy(name, env[name]?.trim()));
  const exempt = [...LOOPBACK, ...(env[nameOf('no_proxy')] ?? '').toLowerCase().split(/[\s,]+/)]
    .filter(Boolean)
    .map(matcherOf);
  return {
    hasProxy: Boolean(http ?? https),
    secrets: [http, https].flatMap((each) => each?.secrets ?? []),
    proxyFor(url) {
      const proxy = (url.protocol === 'https:' ? https : http)?.proxy;
      return proxy && !exempt.some((matches) => matches(bareHost(url.hostname), portOf(url))) ? proxy : null;
    },
  };
}

/** An IPv6 address without its brackets, and a name without its final dot. */
export function bareHost(host: string): string {
  return host.replace(/^\[|]$|\.$/g, '');
}

export function portOf({ port, protocol }: URL): number {
  return Number(port) || (protocol === 'https:' ? 443 : 80);
}

function parseProxy(name: string, value: string | undefined): { proxy: UpstreamProxy; secrets: string[] } | undefined {
  if (!value) return undefined;
  const written = value.includes('://') ? value : `http://${value}`;
  const url = /^https?:/i.test(written) && URL.canParse(written) ? new URL(written) : undefined;
  // A slash in a password makes a host of the name before it.
  if (url === undefined || url.href.slice(url.href.indexOf('/', 'https://'.length)).includes('@')) {
    throw new Misconfiguration(
      `${name} is not the URL of an HTTP proxy.`,
      'Write it as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, with the password percent-encoded, or unset it.',
    );
  }
  const [user, password] = [percentDecode(url.username), percentDecode(url.password)];
  if (user + password === '') return { proxy: { url: new URL(url.origin), headers: {} }, secrets: [] };
  const login = Buffer.from(`${user}:${password}`).toString('base64');
  return {
    proxy: { url: new URL(url.origin), headers: { 'proxy-authorization': `Basic ${login}` } },
    secrets: [password || user, login],
  };
}

/** An entry of `NO_PROXY` is `*`, a domain with all under it, an address or a range, and may end in a port. */
function matcherOf(entry: string): (host: string, port: number) => boolean {
  const [, name = entry, onlyPort] = /^(\[.*]|[^:]*):(\d+)$/.exec(entry) ?? [];
  const [address = '', bits] = bareHost(name).split('/');
  const domain = address.replace(/^\*?\./, '');
  const range = new BlockList();
  const widest = isIP(address) === 6 ? 128 : 32;
  if (isIP(address) && /^\d*$/.test(bits ?? ''))
    range.addSubnet(address, Math.min(Number(bits || widest), widest), familyOf(address));
  return (host, port) => {
    if (onlyPort !== undefined && Number(onlyPort) !== port) return false;
    return name === '*' || (isIP(host) ? range.check(host, familyOf(host)) : `.${host}`.endsWith(`.${domain}`));
  };
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}
