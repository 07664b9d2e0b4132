import type { Redis } from 'ioredis';
import { Misconfiguration, Outage, Refusal } from '../../../core/errors.ts';
import type {
  LocalForge,
  LocalPullRequest,
  LocalReview,
  MergeResult,
  PullRequestContent,
} from '../../../core/ports/forge.ts';
import type { Mirror, NewCommit } from '../../../core/ports/git.ts';
import {
  type CiFailure,
  type Feedback,
  type OwnPullRequest,
  type PullRequest,
  replaceSection,
} from '../../../core/pull-request.ts';
import { PullStore, type StoredPull } from './pull-store.ts';
import { composeReview } from './review.ts';
import { compare, follow } from './standing.ts';

export interface LocalForgeOptions {
  redis: Redis;
  prefix: string;
  /** The repository's URL. */
  url: string;
  mirror: Mirror;
  /** The author of merge commits. */
  author: NewCommit['author'];
  /** Asked for each merge commit. */
  signingKey?: () => string | null;
  /** A pull request's URL. */
  link: (number: number) => string;
}

const MERGE_ATTEMPTS = 10;

/** Pull requests for any git remote. Redis holds what was said, and the remote's branches say what became of each. */
export class LocalPullRequests implements LocalForge {
  readonly #store: PullStore;
  readonly #url: string;
  readonly #mirror: Mirror;
  readonly #author: LocalForgeOptions['author'];
  readonly #signingKey: LocalForgeOptions['signingKey'];
  readonly #link: LocalForgeOptions['link'];

  constructor({ redis, prefix, url, mirror, author, signingKey, link }: LocalForgeOptions) {
    this.#store = new PullStore(redis, prefix, url);
    this.#url = url;
    this.#mirror = mirror;
    this.#author = author;
    this.#signingKey = signingKey;
    this.#link = link;
  }

  async connect(): Promise<void> {
    try {
      // Git makes no branch of this name, so the remote is read and nothing is downloaded.
      await this.#mirror.fetch(['HEAD']);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const message = `The repository in \`repos[].url\` cannot be read. ${error.message}`;
      throw new Misconfiguration(message, error.fix, { output: error.output, cause: error });
    }
  }

  /** Only a push would tell. */
  async requiresSignatures(): Promise<boolean> {
    return false;
  }

  async ensurePullRequest(content: PullRequestContent): Promise<PullRequest> {
    const known = await this.#store.findOpen(content.branch);
    const current = known && (await this.#current(known.number));
    const number = current?.state === 'open' ? current.number : await this.#open(content);
    return this.#view(await this.#replaceSection(number, content.section));
  }

  async ensureSection(number: number, section: string): Promise<void> {
    // A new section usually tells of a new head, and the two should be read together.
    await this.#current(number);
    await this.#replaceSection(number, section);
  }

  async watch(numbers: readonly number[]): Promise<PullRequest[]> {
    const pulls = await this.#refresh(await this.#store.load(numbers));
    return pulls.map((pull) => this.#view(pull));
  }

  /** As of the last look at the remote, so that it can be read while the remote cannot. */
  async read(number: number): Promise<LocalPullRequest | null> {
    const [pull] = await this.#store.load([number]);
    if (pull === undefined) return null;
    const { state, headSha, branch, base, title, body, draft, reviews } = pull;
    const replies = pull.replies.map(({ thread, body }) => ({ thread, body }));
    return { number, url: this.#link(number), state, headSha, branch, base, title, body, draft, reviews, replies };
  }

  /** Its pull requests are in the store, and are lost with it. */
  async ownPullRequests(): Promise<OwnPullRequest[]> {
    return [];
  }

  async feedback(number: number): Promise<Feedback[]> {
    return (await this.#store.require(number)).reviews;
  }

  async ciFailures(): Promise<CiFailure[]> {
    return [];
  }

  async submitReview(number: number, review: LocalReview): Promise<Feedback> {
    const feedback = await composeReview(this.#mirror, requireOpen(await this.#current(number)), review);
    await this.#store.update(number, (pull) =>
      pull.reviews.some(({ id }) => id === feedback.id)
        ? pull
        : { ...requireOpen(pull), reviews: [...pull.reviews, feedback] },
    );
    return feedback;
  }

  async ensureReply(number: number, reply: StoredPull['replies'][number]): Promise<void> {
    await this.#store.update(number, (pull) =>
      pull.replies.some(({ key }) => key === reply.key) ? pull : { ...pull, replies: [...pull.replies, reply] },
    );
  }

  /** The operator is the only reviewer, and the card tells them. */
  async ensureReviewRequested(): Promise<void> {}

  async ensureMerged(number: number, headSha: string): Promise<MergeResult> {
    for (let attempt = 0; attempt < MERGE_ATTEMPTS; attempt++) {
      const result = await this.#tryToMerge(number, headSha);
      if (result !== 'again') return result;
    }
    throw new Outage(
      `The repository at ${this.#url}`,
      `its base branch moved during ${MERGE_ATTEMPTS} merges in a row`,
    );
  }

  async ensureClosed(number: number): Promise<void> {
    await this.#current(number);
    await this.#store.update(number, (pull) =>
      pull.state === 'open' ? { ...pull, state: 'closed', conflicted: false } : pull,
    );
  }

  async #open({ branch, base, title, body, draft }: PullRequestContent): Promise<number> {
    const [headSha, baseSha] = await this.#mirror.fetch([branch, base]);
    if (!headSha) throw new Refusal(`${this.#url} has no branch ${branch}.`, 'Push the branch again.');
    if (!baseSha) throw new Refusal(`${this.#url} has no branch ${base}.`, 'Set `repos[].base` to one that it has.');

    const standing = await compare(this.#mirror, headSha, baseSha);
    if (standing.state !== 'open') {
      throw new Refusal(`${base} holds all the work on ${branch} already.`, 'Say what else to do, or close the issue.');
    }
    return this.#store.create({
      ...standing,
      branch,
      base,
      title,
      body,
      draft,
      mergeBegun: false,
      reviews: [],
      replies: [],
    });
  }

  async #tryToMerge(number: number, headSha: string): Promise<MergeResult | 'again'> {
    const pull = await this.#current(number);
    const { branch, base, baseSha } = pull;
    if (pull.state === 'merged') return { kind: 'merged' };
    if (pull.state === 'closed') return { kind: 'blocked', why: 'The pull request is closed.' };
    if (pull.headSha !== headSha) return { kind: 'head_moved' };

    const commit = pull.conflicted ? null : await this.#mergeCommit(pull);
    if (commit === null) return { kind: 'blocked', why: `${branch} has conflicts with ${base}.` };

    const saved = await this.#store.update(number, (now) =>
      isSameLook(now, pull) ? { ...now, mergeBegun: true } : now,
    );
    if (!isSameLook(saved, pull)) return 'again';
    try {
      if ((await this.#mirror.push(base, commit, baseSha)) === 'moved') return 'again';
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { kind: 'blocked', why: explain(error) };
    }
    await this.#store.update(number, (now) => ({
      ...now,
      state: 'merged',
      headSha,
      baseSha: commit,
      conflicted: false,
    }));
    return { kind: 'merged' };
  }

  /** What the base should move to, or null if the two conflict. */
  async #mergeCommit({ branch, title, headSha, baseSha }: StoredPull): Promise<string | null> {
    if (await this.#mirror.isAncestor(baseSha, headSha)) return headSha;
    const tree = await this.#mirror.mergeTree(baseSha, headSha);
    if (tree === null) return null;
    const message = `Merge branch '${branch}'\n\n${title}`;
    const [author, signingKey] = [this.#author, this.#signingKey?.()];
    return this.#mirror.commit({ tree, parents: [baseSha, headSha], message, author, signingKey, at: Date.now() });
  }

  /** One pull request, brought up to date. If it is open, the mirror holds both of its heads. */
  async #current(number: number): Promise<StoredPull> {
    const pull = await this.#store.require(number);
    const [current = pull] = await this.#refresh([pull]);
    return current;
  }

  /** Brings the open ones up to date with one fetch. Only those whose heads have moved cost more than that. */
  async #refresh(pulls: readonly StoredPull[]): Promise<StoredPull[]> {
    const open = pulls.filter(({ state }) => state === 'open');
    const branches = [...new Set(open.flatMap(({ branch, base }) => [branch, base]))];
    const heads = branches.length === 0 ? [] : await this.#mirror.fetch(branches);
    const headOf = (branch: string) => heads[branches.indexOf(branch)] ?? null;

    const refreshed: StoredPull[] = [];
    for (const pull of pulls) refreshed.push(await this.#record(pull, headOf(pull.branch), headOf(pull.base)));
    return refreshed;
  }

  async #record(pull: StoredPull, headSha: string | null, baseSha: string | null): Promise<StoredPull> {
    if (pull.state !== 'open' || (headSha === pull.headSha && baseSha === pull.baseSha)) return pull;
    const standing = await follow(this.#mirror, pull, headSha, baseSha);
    const apply = (to: StoredPull) => ({ ...to, ...standing, mergeBegun: to.mergeBegun && headSha === to.headSha });
    // If another process has saved a look of its own meanwhile, that one may be the newer, so it stays. The caller
    // still gets this one, whose commits are in this machine's mirror.
    const saved = await this.#store.update(pull.number, (now) => (isSameLook(now, pull) ? apply(now) : now));
    return saved.state === 'open' ? apply(saved) : saved;
  }

  #replaceSection(number: number, section: string): Promise<StoredPull> {
    return this.#store.update(number, (pull) => ({ ...pull, body: replaceSection(pull.body, section) }));
  }

  #view({ number, state, headSha, baseSha, conflicted, reviews }: StoredPull): PullRequest {
    const feedbackRevision = String(reviews.length);
    return {
      number,
      url: this.#link(number),
      state,
      headSha,
      baseSha,
      conflicted,
      failingChecks: [],
      feedbackRevision,
    };
  }
}

function isSameLook(a: StoredPull, b: StoredPull): boolean {
  return a.state === b.state && a.headSha === b.headSha && a.baseSha === b.baseSha;
}

function explain({ message, fix, output }: Refusal): string {
  return output === undefined ? `${message} ${fix}` : `${message} ${fix} Git said: ${output.replace(/\s+/g, ' ')}`;
}

function requireOpen(pull: StoredPull): StoredPull {
  if (pull.state === 'open') return pull;
  throw new Refusal(`Pull request #${pull.number} is ${pull.state}.`, 'Comment on the issue instead of reviewing it.');
}
