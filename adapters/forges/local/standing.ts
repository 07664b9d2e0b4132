import type { Mirror } from '../../../core/ports/git.ts';
import type { StoredPull } from './pull-store.ts';

/** What git's history says about a pull request. */
export type Standing = Pick<StoredPull, 'state' | 'headSha' | 'baseSha' | 'conflicted'>;

/** Where `head` stands against `base`. Both must be in the mirror. */
export async function compare(mirror: Mirror, headSha: string, baseSha: string): Promise<Standing> {
  const open = { state: 'open', headSha, baseSha, conflicted: false } as const;
  const fork = await mirror.mergeBase(headSha, [baseSha]);
  if (fork === null) return { ...open, conflicted: true };
  if (fork === headSha) return { ...open, state: 'merged' };
  if (fork === baseSha) return open;

  const tree = await mirror.mergeTree(baseSha, headSha);
  if (tree === null) return { ...open, conflicted: true };
  // A squash or a rebase leaves the branch's changes in the base without its commits. A branch that changes
  // nothing adds nothing either, but nobody has merged it.
  const addsNothing = tree === (await mirror.treeOf(baseSha));
  const wasSquashed = addsNothing && (await mirror.treeOf(headSha)) !== (await mirror.treeOf(fork));
  return wasSquashed ? { ...open, state: 'merged' } : open;
}

/** What has become of an open pull request, given the present heads of its branches: null for a deleted one. */
export async function follow(
  mirror: Mirror,
  pull: StoredPull,
  headSha: string | null,
  baseSha: string | null,
): Promise<Standing> {
  const closed = { state: 'closed', headSha: pull.headSha, baseSha: pull.baseSha, conflicted: false } as const;
  if (baseSha === null) return closed;

  const headMoved = headSha !== pull.headSha;
  if (headSha === null || (headMoved && pull.mergeBegun)) {
    const last = (await mirror.has(pull.headSha)) ? await compare(mirror, pull.headSha, baseSha) : null;
    if (last?.state === 'merged') return last;
    if (headSha === null) return closed;
  }

  const now = await compare(mirror, headSha, baseSha);
  // A branch that was reset to an old commit of the base is in the base too, but its work was thrown away.
  const wasEmptied = now.state === 'merged' && headMoved && (await mirror.isAncestor(headSha, pull.baseSha));
  return wasEmptied ? closed : now;
}
