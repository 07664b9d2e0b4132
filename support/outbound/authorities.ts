import { readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import { messageOf } from '../../core/errors.ts';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----([\w\s+/=]+)-----END CERTIFICATE-----/g;

/** Each once and in one spelling, so that they can be compared. All else, such as a private key, is left behind. */
export function certificatesIn(text: string): string[] {
  const bodies = [...text.matchAll(CERTIFICATE)].map(([, body = '']) =>
    body.replace(/\s/g, '').replace(/.{1,64}/g, '$&\n'),
  );
  return [...new Set(bodies)].map((body) => `-----BEGIN CERTIFICATE-----\n${body}-----END CERTIFICATE-----\n`);
}

export function publicAuthorities(): string[] {
  return certificatesIn(rootCertificates.join('\n'));
}

export function withoutPublic(certificates: string[]): string[] {
  const known = new Set(publicAuthorities());
  return certificates.filter((certificate) => !known.has(certificate));
}

/** What the file that a variable names adds to the public authorities. A bad file is passed over, as Node does. */
export function readAuthorities(
  env: NodeJS.ProcessEnv,
  variable: string,
): { certificates: string[]; warnings: string[] } {
  const path = env[variable];
  if (!path) return { certificates: [], warnings: [] };
  try {
    const certificates = certificatesIn(readFileSync(path, 'utf8'));
    if (certificates.length === 0) throw new Error(`${path} holds no certificate in PEM`);
    return { certificates: withoutPublic(certificates), warnings: [] };
  } catch (error) {
    return { certificates: [], warnings: [`${variable} is ignored: ${messageOf(error)}.`] };
  }
}
