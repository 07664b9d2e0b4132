import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { HostGit } from '../../../adapters/git/host-git.ts';
import { git } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';

export const AUTHOR = { name: 'Drover', email: 'drover@example.com' };

export function mirrorOf(url, { dir = scratchDir(), login = null } = {}) {
  return new HostGit({ dir }).mirror({ url, login: async () => login });
}

export function cloneOf(repository) {
  const clone = scratchDir();
  git(clone, 'clone', repository.path, '.');
  return clone;
}

export function addHook(gitDir, name, script) {
  mkdirSync(join(gitDir, 'hooks'), { recursive: true });
  writeScript(join(gitDir, 'hooks', name), script);
}

export function writeScript(path, script) {
  writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return path;
}

/** Sets environment variables until the current test ends. */
export function setVariables(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** Gives the current test a home folder of its own, with these git settings and no others, and no proxy. */
export function setUserSettings(settings = {}) {
  const home = scratchDir();
  const file = join(home, '.gitconfig');
  for (const [key, value] of Object.entries(settings)) git(home, 'config', '--file', file, key, value);
  setVariables({
    HOME: home,
    XDG_CONFIG_HOME: join(home, '.config'),
    GIT_CONFIG_GLOBAL: undefined,
    GIT_CONFIG_NOSYSTEM: '1',
    no_proxy: '127.0.0.1',
  });
  return home;
}

/** A new commit in the mirror that changes no file. */
export async function commitOn(mirror, parent, message = 'Work') {
  return mirror.commit({ tree: await mirror.treeOf(parent), parents: [parent], message, author: AUTHOR, at: 0 });
}

export async function collect(chunks) {
  const all = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all);
}

/** The error that a promise is rejected with. */
export function failureOf(promise) {
  return promise.then(
    (value) => Promise.reject(new Error(`Expected a failure, but got ${value}`)),
    (error) => error,
  );
}
