import { join } from 'node:path';
import type { Redis } from 'ioredis';
import { HostGit } from '../../adapters/git/host-git.ts';
import type { RedisHealth } from '../../adapters/redis/health.ts';
import type { Clock } from '../../core/ports/clock.ts';
import type { GitLogin, Mirror } from '../../core/ports/git.ts';
import type { Log } from '../../core/ports/log.ts';
import type { Queue } from '../../core/ports/queue.ts';
import type { RunStore } from '../../core/ports/store.ts';
import type { LiveWorkflow, RepoSettings, Secrets } from '../../core/settings.ts';
import type { Redact } from '../../support/redact.ts';

/** What both roles stand on. */
export interface Base {
  workflow: LiveWorkflow;
  secrets: Secrets;
  redis: Redis;
  health: RedisHealth;
  prefix: string;
  queue: Queue;
  runs: RunStore;
  dataDir: string;
  env: NodeJS.ProcessEnv;
  clock: Clock;
  redact: Redact;
  log: Log;
}

function loginFor({ url, login, forge }: RepoSettings, secrets: Secrets): GitLogin | null {
  if (login) {
    const [username = '', password = ''] = secrets.require(login).split(':').map(decodeURIComponent);
    return { username, password };
  }
  const takesToken = forge.kind === 'github' && /^https?:/.test(url);
  return takesToken ? { username: 'x-access-token', password: secrets.require(forge.token) } : null;
}

export function mirrorOf({ dataDir, secrets }: Base, repo: RepoSettings): Mirror {
  return new HostGit({ dir: join(dataDir, 'mirrors') }).mirror({
    url: repo.url,
    login: async () => loginFor(repo, secrets),
  });
}
