import type { ChildProcess, SpawnOptions } from 'node:child_process';

/** What differs between starting a process in a container and on the host. */
export interface Launcher {
  spawn(program: string, args: readonly string[], options: SpawnOptions): ChildProcess;
  /** How many processes the sandbox's memory limit has killed so far. */
  memoryKills(): number;
}

/** Signals a process, or the group `-pid`, and says whether it was there. Signal 0 only asks. */
export function signalProcess(pid: number, signal: 'SIGKILL' | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
