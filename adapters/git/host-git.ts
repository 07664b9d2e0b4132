import type { Git, Mirror, PlainFile, Remote } from '../../core/ports/git.ts';
import type { Cutoffs, Leftover } from '../../core/ports/leftover.ts';
import { HostMirror } from './host-mirror.ts';
import { mirrorLeftovers } from './leftovers.ts';
import { standaloneRepository } from './standalone.ts';

/** Mirrors kept by this machine's own git program, version 2.34 or later. */
export class HostGit implements Git {
  readonly #dir: string;

  /** `dir` holds one bare repository for each URL. Any number of processes may share it. */
  constructor(options: { dir: string }) {
    this.#dir = options.dir;
  }

  mirror(remote: Remote): Mirror {
    return new HostMirror(this.#dir, remote);
  }

  standalone(files: readonly PlainFile[]): Promise<{ url: string; commit: string }> {
    return standaloneRepository(this.#dir, files);
  }

  leftovers(cutoffs: Cutoffs): AsyncIterable<Leftover> {
    return mirrorLeftovers(this.#dir, cutoffs);
  }
}
