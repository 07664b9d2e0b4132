import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createKey } from '../adapters/git/keys.ts';
import { hasPrograms } from './programs.ts';
import { scratchDir } from './scratch.ts';

const SSHD = '/usr/sbin/sshd';

export const hasSsh = hasPrograms('ssh', 'ssh-keygen', SSHD);

/**
 * OpenSSH's server on loopback for the current test, which lets this user in with a new key. `env` makes git use that
 * key, and know no host until `trustHost`. The programs in `bin` are on the server's PATH.
 */
export async function startSshd() {
  const [dir, hostKey, userKey] = [scratchDir(), createKey(), createKey()];
  const [bin, knownHosts] = [join(dir, 'bin'), join(dir, 'known_hosts')];
  mkdirSync(bin);
  // As root, the server wants this folder, which its package makes only when it is run as a service.
  if (userInfo().uid === 0) mkdirSync('/run/sshd', { recursive: true });
  const settings = [
    `AuthorizedKeysFile=${userKey.path}.pub`,
    'StrictModes=no',
    `SetEnv=PATH=${bin}:${process.env.PATH}`,
  ];
  const args = ['-i', '-f', '/dev/null', '-h', hostKey.path, ...settings.map((each) => `-o${each}`)];

  // One server for each connection, so none is left running.
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    spawn(SSHD, args, { stdio: [socket, socket, 'ignore'] }).on('exit', () => socket.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address();
  const options = ['IdentitiesOnly=yes', 'GlobalKnownHostsFile=/dev/null', `UserKnownHostsFile=${knownHosts}`];
  return {
    bin,
    urlOf: (path) => `ssh://${userInfo().username}@127.0.0.1:${port}${path}`,
    env: { GIT_SSH_COMMAND: `ssh -F /dev/null -i ${userKey.path} ${options.map((each) => `-o ${each}`).join(' ')}` },
    trustHost: () => writeFileSync(knownHosts, `[127.0.0.1]:${port} ${hostKey.publicKey}`),
  };
}
