import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { readAuthorities } from './authorities.ts';
import { type ProxyChooser, proxiesOf } from './proxies.ts';

/** How this machine reaches other hosts, as its operator has set it up. */
export interface Outbound extends ProxyChooser {
  resolve(name: string): Promise<LookupAddress[]>;
  /** The certificate authorities that the operator trusts beyond the public ones, in PEM. */
  authorities: string[];
  /** Trusts both kinds. */
  secureContext(): SecureContext;
  /** Node's own `fetch` knows nothing of some part of this. */
  isUnusual: boolean;
  warnings: string[];
}

/** Reads the standard variables. Throws a `Misconfiguration` for a proxy that cannot be used. */
export function outboundOf(env: NodeJS.ProcessEnv): Outbound {
  const { hasProxy, ...proxies } = proxiesOf(env);
  const [known, other] = [readAuthorities(env, 'NODE_EXTRA_CA_CERTS'), readAuthorities(env, 'SSL_CERT_FILE')];
  const authorities = [...new Set([...known.certificates, ...other.certificates])];
  let context: SecureContext | undefined;
  return {
    ...proxies,
    resolve: (name) => lookup(name, { all: true }),
    authorities,
    secureContext() {
      context ??= createSecureContext({ ca: [...rootCertificates, ...authorities] });
      return context;
    },
    isUnusual: hasProxy || authorities.length > known.certificates.length,
    warnings: [...known.warnings, ...other.warnings],
  };
}
