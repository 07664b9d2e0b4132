import { type ChildProcess, type SpawnOptions, spawn, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Launcher, signalProcess } from './launcher.ts';

const MARK = 'DROVER_SANDBOX';
const PRUNE_MS = 1_000;
const MAX_SWEEPS = 20;

/** Does by hand what the end of a container does: when the supervisor exits, its processes and its folder go too. */
export class HostLauncher implements Launcher {
  readonly #folder: string;
  readonly #groups = new Set<number>();

  constructor(folder: string) {
    this.#folder = folder;
    // This fails if the folder exists, so nothing that was there before is ever removed.
    mkdirSync(folder, { mode: 0o700 });
    process.on('exit', () => {
      this.#killAll();
      this.#removeFolder();
    });
    for (const name of ['workspace', 'home', 'tmp']) mkdirSync(join(folder, name));
    setInterval(() => this.#forgetEmptyGroups(), PRUNE_MS);
  }

  spawn(program: string, args: readonly string[], options: SpawnOptions): ChildProcess {
    const child = spawn(program, args, { ...options, env: { ...options.env, [MARK]: this.#folder } });
    if (child.pid !== undefined) this.#groups.add(child.pid);
    return child.once('exit', () => this.#forgetEmptyGroups());
  }

  memoryKills(): number {
    return 0;
  }

  /** The id of an empty group can be given to a stranger. */
  #forgetEmptyGroups(): void {
    for (const group of this.#groups) {
      if (!signalProcess(-group, 0)) this.#groups.delete(group);
    }
  }

  #killAll(): void {
    for (const group of this.#groups) signalProcess(-group, 'SIGKILL');
    // A daemon leaves its group but keeps its environment, which Linux lets us read.
    for (let sweep = 0; process.platform === 'linux' && sweep < MAX_SWEEPS; sweep += 1) {
      const marked = readdirSync('/proc').filter((name) => /^\d+$/.test(name) && this.#isMarked(name));
      if (marked.length === 0) return;
      for (const pid of marked) signalProcess(Number(pid), 'SIGKILL');
    }
  }

  #isMarked(pid: string): boolean {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`${MARK}=${this.#folder}`);
    } catch {
      return false;
    }
  }

  #removeFolder(): void {
    const remove = () => rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
    try {
      remove();
    } catch {
      // Some tools, such as Go's module cache, make their folders read-only.
      spawnSync('chmod', ['-R', 'u+rwX', this.#folder]);
      remove();
    }
  }
}
