/** SSH signatures as git makes them (OpenSSH's PROTOCOL.sshsig). They are made here so that the key is never in a file. */

import { createHash } from 'node:crypto';
import { Misconfiguration } from '../../core/errors.ts';
import { keyText } from '../credentials/key-text.ts';

/** ECDSA is left out. Its signatures are random, so a worker that repeated a commit would make a different one. */
const ALGORITHMS: Record<string, { name: string; hash?: string }> = {
  'ssh-ed25519': { name: 'ssh-ed25519' },
  'ssh-rsa': { name: 'rsa-sha2-512', hash: 'sha512' },
};

const MAGIC = Buffer.from('SSHSIG');
const VERSION = 1;
/** The namespace, a reserved field and the hash of the message. */
const SCOPE = fields('git', '', 'sha512');

/** Returns the function that signs a text. Throws a `Misconfiguration` for a key that cannot. */
export async function readSigningKey(written: string): Promise<(text: string) => string> {
  const text = keyText(written);
  if (text.includes('BEGIN PGP')) throw unusable('is an OpenPGP key, and Drover signs only with SSH keys');
  const { default: ssh } = await import('ssh2');
  const key = ssh.utils.parseKey(text);
  if (key instanceof Error && /encrypted/i.test(key.message + text.split('\n', 1))) throw unusable('has a passphrase');
  if (key instanceof Error || !key?.isPrivateKey()) throw unusable('is not an SSH private key');
  const algorithm = ALGORITHMS[key.type];
  if (!algorithm) throw unusable(`is of the type ${key.type}, and Drover signs only with Ed25519 and RSA`);

  return (message) => {
    const signed = Buffer.concat([MAGIC, SCOPE, fields(createHash('sha512').update(message).digest())]);
    const signature = fields(algorithm.name, key.sign(signed, algorithm.hash));
    const whole = Buffer.concat([MAGIC, uint32(VERSION), fields(key.getPublicSSH()), SCOPE, fields(signature)]);
    const lines = whole.toString('base64').match(/.{1,70}/g) ?? [];
    return ['-----BEGIN SSH SIGNATURE-----', ...lines, '-----END SSH SIGNATURE-----'].join('\n');
  };
}

function unusable(problem: string): Misconfiguration {
  return new Misconfiguration(
    `delivery.signing_key ${problem}.`,
    'Make a key with `ssh-keygen -t ed25519 -N "" -f FILE`, and give the whole text of FILE, not its path. In a .env, put it in quotes or on one line.',
  );
}

function fields(...values: (string | Buffer)[]): Buffer {
  return Buffer.concat(values.flatMap((value) => [uint32(Buffer.byteLength(value)), Buffer.from(value)]));
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
