import type { Mirror } from '../../../core/ports/git.ts';
import type { GiteaPull } from '../../gitea/payloads.ts';
import { compare } from '../local/standing.ts';

/**
 * Tells which pull requests conflict with their base. Gitea says only which can be merged now, and a conflict looks
 * the same as a draft or as a check that is under way. So for those that it holds back, git is asked.
 */
export class Conflicts {
  readonly #mirror: Mirror;
  /** The last answer for each that Gitea holds back. */
  readonly #known = new Map<number, { commits: string; conflicted: boolean }>();

  constructor(mirror: Mirror) {
    this.#mirror = mirror;
  }

  async has(pull: GiteaPull): Promise<boolean> {
    if (pull.state === 'open' && !pull.mergeable) return this.ask(pull);
    this.#known.delete(pull.number);
    return false;
  }

  /** Whatever Gitea says, since for a moment after a push it still speaks of the commits before. */
  async ask({ number, head, base, merge_base }: GiteaPull): Promise<boolean> {
    if (merge_base === base.sha || !base.sha) return false;
    const commits = `${head.sha} ${base.sha}`;
    const known = this.#known.get(number);
    if (known?.commits === commits) return known.conflicted;

    const [headSha, baseSha] = await this.#mirror.fetch([head.label, base.label]);
    if (headSha !== head.sha || baseSha !== base.sha) return false;
    const { conflicted } = await compare(this.#mirror, headSha, baseSha);
    this.#known.set(number, { commits, conflicted });
    return conflicted;
  }
}
