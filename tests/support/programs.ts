import { spawnSync } from 'node:child_process';

/** Tests that need more than Node, git and a shell report themselves skipped on a machine that lacks it. */
export function hasPrograms(...names) {
  return names.every((name) => spawnSync('sh', ['-c', 'command -v "$1"', 'sh', name]).status === 0);
}
