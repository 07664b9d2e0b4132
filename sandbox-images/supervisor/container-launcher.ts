import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Launcher } from './launcher.ts';

const OOM_SCORE = '/proc/self/oom_score_adj';
const KILL_FIRST = '1000';
/** For version 2 of control groups, then version 1. */
const MEMORY_EVENTS = ['/sys/fs/cgroup/memory.events', '/sys/fs/cgroup/memory/memory.oom_control'];

/** Starts processes that the memory limit kills before it would kill the supervisor, however small they are. */
export class ContainerLauncher implements Launcher {
  readonly #ownScore = readFileSync(OOM_SCORE, 'utf8');
  readonly #events = MEMORY_EVENTS.find((path) => existsSync(path));

  spawn(program: string, args: readonly string[], options: SpawnOptions): ChildProcess {
    // The child inherits the score. Setting the child's own afterwards would miss what it had forked by then.
    writeFileSync(OOM_SCORE, KILL_FIRST);
    try {
      return spawn(program, args, options);
    } finally {
      writeFileSync(OOM_SCORE, this.#ownScore);
    }
  }

  memoryKills(): number {
    if (this.#events === undefined) return 0;
    return Number(/^oom_kill (\d+)$/m.exec(readFileSync(this.#events, 'utf8'))?.[1] ?? 0);
  }
}
