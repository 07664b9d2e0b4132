import { git, writeFiles } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';

/** A working copy that tracks `files`, but for those that it ignores. */
export function checkoutWith(files, { remote, branch = 'main' } = {}) {
  const dir = scratchDir();
  writeFiles(dir, files);
  git(dir, 'init', `--initial-branch=${branch}`);
  git(dir, 'add', '--all');
  if (remote) git(dir, 'remote', 'add', 'origin', remote);
  return dir;
}

export const NPM_PROJECT = {
  'package.json': JSON.stringify({ name: 'app', scripts: { test: 'node --test' } }),
  'package-lock.json': JSON.stringify({ name: 'app', lockfileVersion: 3, packages: { '': { name: 'app' } } }),
};

/** The columns of a team that has never met Drover. */
export const NEW_TEAM = {
  Backlog: 'backlog',
  Todo: 'unstarted',
  'In Progress': 'started',
  'Ready for Review': 'started',
  Shipped: 'completed',
  Canceled: 'canceled',
  Duplicate: 'duplicate',
};
