import { join } from 'node:path';
import type { Redis } from 'ioredis';
import { HostGit } from '../../adapters/git/host-git.ts';
import type { RedisHealth } from '../../adapters/redis/health.ts';
import type { Clock } from '../../core/ports/clock.ts';
import type { Git, Mirror } from '../../core/ports/git.ts';
import type { Log } from '../../core/ports/log.ts';
import type { Queue } from '../../core/ports/queue.ts';
import type { RunStore } from '../../core/ports/store.ts';
import type { LiveWorkflow, RepoSettings, Secrets } from '../../core/settings.ts';
import type { Redact } from '../../support/redact.ts';
import type { SignIns } from './sign-ins.ts';

/** What both roles stand on. */
export interface Base {
  workflow: LiveWorkflow;
  secrets: Secrets;
  signIns: SignIns;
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

/** The part of it that needs no Redis. */
export type Ground = Pick<Base, 'secrets' | 'signIns' | 'dataDir' | 'env' | 'clock' | 'redact' | 'log'>;

export function gitOf({ dataDir }: Ground): Git {
  return new HostGit({ dir: join(dataDir, 'mirrors') });
}

export function mirrorOf(base: Ground, repo: RepoSettings): Mirror {
  return gitOf(base).mirror({
    url: repo.url,
    login: async (refused) => base.signIns.git(repo, base.secrets)(refused),
    loginAt: (url) => async (refused) => base.signIns.submodule(repo, url, base.secrets)(refused),
  });
}
