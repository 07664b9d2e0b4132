import type { Git, Mirror, Remote } from '../../core/ports/git.ts';
import type { Cutoffs, Leftover } from '../../core/ports/leftover.ts';
import { HostMirror } from './host-mirror.ts';
import { mirrorLeftovers } from './leftovers.ts';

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

  leftovers(cutoffs: Cutoffs): AsyncIterable<Leftover> {
    return mirrorLeftovers(this.#dir, cutoffs);
  }
}
