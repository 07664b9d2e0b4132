import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir } from '../../support/scratch.ts';

/** A new key from `ssh-keygen`. `signers` is a file with which git accepts its signatures. */
export function createKey(...options) {
  const path = join(scratchDir(), 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', path, ...options]);
  const publicKey = readFileSync(`${path}.pub`, 'utf8');
  writeFileSync(`${path}.signers`, `* ${publicKey}`);
  return { path, text: readFileSync(path, 'utf8'), publicKey, signers: `${path}.signers` };
}
