import type { IncomingMessage } from 'node:http';
import { unescape as percentDecode } from 'node:querystring';
import { createSecureContext, type SecureContext } from 'node:tls';
import type { Registry, Secrets } from '../../../core/settings.ts';
import { portOf } from '../../../support/outbound/proxies.ts';
import { type Destination, parseDestinations } from '../destination.ts';
import { type Login, loginOf } from './login.ts';

/** More rounds of decoding than any chain of servers makes. */
const DECODINGS = 3;

type Asking = Pick<IncomingMessage, 'method' | 'headers'>;

/** A host and port at which the gateway reads the requests, since some of them may be for a registry. */
export interface Site {
  origin: string;
  protocol: 'http:' | 'https:';
  /** What the gateway poses as the host with. */
  identity: SecureContext | undefined;
  loginFor(request: Asking, url: URL): Login | undefined;
}

interface Identity {
  /** The certificate, in PEM, that a sandbox must trust. */
  authority: string;
  context: SecureContext;
}

/** The private registries of one sandbox, with their tokens. */
export class Registries {
  readonly #entries: { url: URL; login: Login }[];
  readonly #identity: Identity | undefined;

  constructor(entries: { url: URL; login: Login }[], identity?: Identity) {
    this.#entries = entries.toSorted((a, b) => b.url.pathname.length - a.url.pathname.length);
    this.#identity = identity;
  }

  /** Throws a `Misconfiguration` for a token that is missing or cannot be sent. */
  static async open(registries: readonly Registry[], secrets: Secrets): Promise<Registries> {
    const entries = registries.map((registry) => ({
      url: new URL(`${registry.url}/`),
      login: loginOf(registry, secrets),
    }));
    const hosts = entries.filter(({ url }) => url.protocol === 'https:').map(({ url }) => url.hostname);
    if (hosts.length === 0) return new Registries(entries);
    const { issueIdentity } = await import('./certificates.ts');
    const { authority, ...pair } = await issueIdentity([...new Set(hosts)]);
    return new Registries(entries, { authority, context: createSecureContext(pair) });
  }

  get authorities(): string[] {
    return this.#identity ? [this.#identity.authority] : [];
  }

  get destinations(): Destination[] {
    return this.#entries.flatMap(({ url }) => destinationsOf(url));
  }

  siteAt({ host, port }: Destination): Site | undefined {
    const url = this.#entries
      .map((entry) => entry.url)
      .find((each) => destinationsOf(each).some((listed) => listed.host === host && listed.port === port));
    if (url === undefined) return undefined;
    const isSecure = url.protocol === 'https:';
    return {
      origin: url.origin,
      protocol: isSecure ? 'https:' : 'http:',
      identity: isSecure ? this.#identity?.context : undefined,
      loginFor: (request, target) => this.loginFor(request, target),
    };
  }

  /** That of the nearest registry above `url`, if the request only reads. */
  loginFor(request: Asking, url: URL): Login | undefined {
    if (!onlyReads(request, url) || mayClimb(url.pathname)) return undefined;
    const isUnder = (base: URL) => base.origin === url.origin && `${url.pathname}/`.startsWith(base.pathname);
    return this.#entries.find((entry) => isUnder(entry.url))?.login;
  }
}

function destinationsOf(url: URL): Destination[] {
  return parseDestinations(`${url.hostname}:${portOf(url)}`);
}

/** Some web frameworks let a parameter stand in for the method. */
function onlyReads({ method, headers }: Asking, url: URL): boolean {
  const hasBody = 'transfer-encoding' in headers || Number(headers['content-length']) > 0;
  return (method === 'GET' || method === 'HEAD') && !hasBody && !/[?&;][_.]method\b/i.test(percentDecode(url.search));
}

/** `URL` has resolved the plain `..`. These are the spellings that a server might resolve after it, such as `..%2f` and `..;`. */
function mayClimb(path: string): boolean {
  let decoded = path;
  for (let round = 0; round < DECODINGS; round++) decoded = percentDecode(decoded);
  return /%[\da-f]{2}|(^|[/\\])\.\.(?![\w-])/i.test(decoded);
}
