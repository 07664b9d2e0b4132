import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';
import { bareHost } from '../../../support/outbound/proxies.ts';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 24 * 60 * 60_000;
/** Longer than any sandbox lives, even on a laptop that sleeps through a weekend. */
const LIFETIME_MS = 7 * DAY_MS;

/** A certificate for `hosts`, from a new authority that signs nothing else: its key is forgotten on return. */
export async function issueIdentity(hosts: string[]) {
  const newKeys = (isExportable: boolean) => webcrypto.subtle.generateKey(ALGORITHM, isExportable, ['sign', 'verify']);
  const [authorityKeys, keys] = await Promise.all([newKeys(false), newKeys(true)]);
  const signed = {
    issuer: 'CN=Drover sandbox authority',
    signingKey: authorityKeys.privateKey,
    signingAlgorithm: ALGORITHM,
    // The clock of an engine's virtual machine can lag.
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + LIFETIME_MS),
  };
  const authority = await x509.X509CertificateGenerator.create({
    ...signed,
    subject: signed.issuer,
    publicKey: authorityKeys.publicKey,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(authorityKeys.publicKey),
    ],
  });
  const certificate = await x509.X509CertificateGenerator.create({
    ...signed,
    subject: 'CN=Drover gateway',
    publicKey: keys.publicKey,
    extensions: [
      new x509.SubjectAlternativeNameExtension(
        hosts.map(bareHost).map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value })),
      ),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      await x509.AuthorityKeyIdentifierExtension.create(authorityKeys.publicKey),
    ],
  });
  return {
    authority: `${authority.toString()}\n`,
    key: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }),
    cert: certificate.toString(),
  };
}
