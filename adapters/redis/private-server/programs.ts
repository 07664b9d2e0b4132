import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/** In order of preference. */
export const SERVER_PROGRAMS = ['valkey-server', 'redis-server'];

const INSTALL_STEPS: Record<string, string[]> = {
  'apt-get': ['apt-get update', 'apt-get install -y redis-server'],
  dnf: ['dnf install -y valkey'],
  apk: ['apk add redis'],
  pacman: ['pacman -S --needed --noconfirm valkey'],
  zypper: ['zypper --non-interactive install valkey'],
  brew: ['brew install valkey'],
};

/** The first of `names` that is on the PATH of `env`. */
export function findProgram(names: string[], env: NodeJS.ProcessEnv): string | undefined {
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  return names.find((name) => folders.some((folder) => isExecutable(resolve(folder, name))));
}

/** The shell command that installs a server on this system. Undefined when its package manager is not known. */
export function installCommand(env: NodeJS.ProcessEnv): string | undefined {
  const manager = findProgram(Object.keys(INSTALL_STEPS), env);
  if (manager === undefined) return undefined;
  const needsSudo = manager !== 'brew' && process.getuid?.() !== 0;
  return INSTALL_STEPS[manager]?.map((step) => (needsSudo ? `sudo ${step}` : step)).join(' && ');
}

/** The first half of a sentence that tells a person how to get a server. */
export function installAdvice(env: NodeJS.ProcessEnv): string {
  const command = installCommand(env);
  return command ? `Install it with \`${command}\`` : 'Install Valkey or Redis';
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
