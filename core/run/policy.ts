import picomatch from 'picomatch';
import type { FileChange } from '../ports/git.ts';
import type { Permissions } from '../settings.ts';
import type { ApprovalRequest } from './outcome.ts';

/** Without the flag, a line break in a file's name would take it out of every `**`. */
const MATCHING = { dot: true, flags: 's' };

/** A glob starts at the top of the repository, with or without a slash, and covers all that is in a folder it names. */
export function matchesAny(path: string, globs: readonly string[]): boolean {
  return globs
    .map((glob) => glob.replace(/^\/+|\/+$/g, '') || '**')
    .some((glob) => picomatch.isMatch(path, [glob, `${glob}/**`], MATCHING));
}

/** What differs between the commit and each side of a merge, and what each side had changed since they forked. */
export interface MergeChanges {
  fromBranch: FileChange[];
  fromBase: FileChange[];
  onBranch: FileChange[];
  onBase: FileChange[];
}

/** The agent's own part of a merge: every file but those taken whole from the only side that changed them. */
export function ownChangesInMerge({ fromBranch, fromBase, onBranch, onBase }: MergeChanges): FileChange[] {
  const pathsOf = (changes: FileChange[]) => new Set(changes.map(({ path }) => path));
  const [unlikeBranch, unlikeBase, branchChanged, baseChanged] = [
    pathsOf(fromBranch),
    pathsOf(fromBase),
    pathsOf(onBranch),
    pathsOf(onBase),
  ];
  return [
    ...fromBranch.filter(({ path }) => unlikeBase.has(path) || branchChanged.has(path)),
    ...fromBase.filter(({ path }) => !unlikeBranch.has(path) && baseChanged.has(path)),
  ];
}

export interface Judgement {
  denied: string[];
  /** What a person must approve, and has not. */
  requests: ApprovalRequest[];
}

/** An approval binds content: a path's grant names its new blob, and a push's grant names the whole tree. */
export function judge(
  work: { changes: readonly FileChange[]; branch: string; tree: string },
  permissions: Permissions,
  grants: readonly string[],
): Judgement {
  const changedUnder = (verdict: 'ask' | 'deny') => {
    const globs = Object.keys(permissions.paths).filter((glob) => permissions.paths[glob] === verdict);
    return work.changes.filter(({ path }) => matchesAny(path, globs));
  };
  const requests = changedUnder('ask').map(({ path, content }): ApprovalRequest => {
    const action = content ? 'change' : 'delete';
    return { action, subject: path, grant: `${action} ${content?.mode ?? ''} ${content?.id ?? ''} ${path}` };
  });
  if (permissions.push === 'ask') requests.push({ action: 'push', subject: work.branch, grant: `push ${work.tree}` });
  return {
    denied: changedUnder('deny').map(({ path }) => path),
    requests: requests.filter(({ grant }) => !grants.includes(grant)),
  };
}
