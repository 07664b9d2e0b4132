import type { Outbound } from './outbound.ts';

/** Makes every `fetch` in this process use the operator's proxy and authorities. */
export async function routeFetch(outbound: Outbound): Promise<void> {
  if (!outbound.isUnusual) return;
  const { Agent, Pool, ProxyAgent, setGlobalDispatcher } = await import('undici');
  const factory = (origin: string | URL) => {
    const tls = { secureContext: outbound.secureContext() };
    const proxy = outbound.proxyFor(new URL(origin));
    if (proxy === null) return new Pool(origin, { connect: tls });
    // Most proxies open tunnels for HTTPS alone.
    return new ProxyAgent({
      uri: proxy.url.origin,
      headers: proxy.headers,
      proxyTunnel: false,
      proxyTls: tls,
      requestTls: tls,
    });
  };
  setGlobalDispatcher(new Agent({ factory }));
}
