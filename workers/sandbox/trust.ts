/** Makes a sandbox's tools trust more certificate authorities than its image does. */

import { createHash } from 'node:crypto';
import { FileError, type Sandbox } from '../../core/ports/sandbox.ts';
import { certificatesIn, publicAuthorities, withoutPublic } from '../../support/outbound/authorities.ts';

const MAX_BUNDLE_BYTES = 4 * 2 ** 20;
/** Where Debian, Red Hat, SUSE and macOS keep their roots. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
/** Each of these takes the place of a tool's own roots. The first serves OpenSSL, Go, Ruby and uv. */
const BUNDLE_VARIABLES = [
  'SSL_CERT_FILE',
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'PIP_CERT',
  'REQUESTS_CA_BUNDLE',
  'CARGO_HTTP_CAINFO',
];

/** Writes bundles into `folder`, and returns what points tools to them. What the image's `env` points to stays trusted. */
export async function trustAlso(
  authorities: string[],
  sandbox: Pick<Sandbox, 'readFile' | 'writeFile'>,
  folder: string,
  env: Record<string, string>,
): Promise<{ variables: Record<string, string>; javaOptions: string[] }> {
  if (authorities.length === 0) return { variables: {}, javaOptions: [] };
  const read = async (paths: (string | undefined)[]) => {
    const texts = [...new Set(paths)].map((path) => (path ? readIfThere(sandbox, path) : ''));
    return certificatesIn((await Promise.all(texts)).join(''));
  };
  const [system, named] = await Promise.all([
    read(SYSTEM_BUNDLES),
    read([...BUNDLE_VARIABLES, 'NODE_EXTRA_CA_CERTS'].map((name) => env[name])),
  ]);
  const added = [...named, ...authorities];
  const all = [...new Set([...(system.length > 0 ? system : publicAuthorities()), ...added])];
  const [bundle, extra, keystore] = [`${folder}/all.pem`, `${folder}/extra.pem`, `${folder}/all.jks`];
  await Promise.all([
    sandbox.writeFile(bundle, Buffer.from(all.join(''))),
    // Node adds these to its own, and parses them at every start.
    sandbox.writeFile(extra, Buffer.from(withoutPublic(added).join(''))),
    sandbox.writeFile(keystore, javaKeystore(all)),
  ]);
  return {
    variables: { ...Object.fromEntries(BUNDLE_VARIABLES.map((name) => [name, bundle])), NODE_EXTRA_CA_CERTS: extra },
    // Java's options are split at spaces, with no way to quote.
    javaOptions: /\s/.test(keystore) ? [] : [`-Djavax.net.ssl.trustStore=${keystore}`],
  };
}

async function readIfThere(sandbox: Pick<Sandbox, 'readFile'>, path: string): Promise<string> {
  try {
    return new TextDecoder().decode(await sandbox.readFile(path, MAX_BUNDLE_BYTES));
  } catch (error) {
    if (error instanceof FileError) return '';
    throw error;
  }
}

/** Java reads no PEM. This is its JKS format, with the customary password. */
function javaKeystore(certificates: string[]): Buffer {
  const [MAGIC, VERSION, TRUSTED_CERTIFICATE] = [0xfeedfeed, 2, 2];
  const number = (value: number, bytes: number) => Buffer.from(value.toString(16).padStart(2 * bytes, '0'), 'hex');
  const text = (value: string) => [number(value.length, 2), Buffer.from(value)];
  const entries = certificates.flatMap((pem, index) => {
    const der = Buffer.from(pem.replace(/-----.*-----/g, ''), 'base64');
    const date = number(0, 8);
    return [number(TRUSTED_CERTIFICATE, 4), ...text(String(index)), date, ...text('X.509'), number(der.length, 4), der];
  });
  const store = Buffer.concat([number(MAGIC, 4), number(VERSION, 4), number(certificates.length, 4), ...entries]);
  const password = Buffer.from('changeit', 'utf16le').swap16();
  return Buffer.concat([store, createHash('sha1').update(password).update('Mighty Aphrodite').update(store).digest()]);
}
