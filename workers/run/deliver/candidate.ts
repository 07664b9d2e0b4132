import { type FileChange, type LfsFile, SUBMODULE_MODE } from '../../../core/ports/git.ts';
import { ownChangesInMerge } from '../../../core/run/policy.ts';
import type { Bench } from '../prepare/prepare.ts';
import type { Source } from '../prepare/source.ts';

/** The one commit that the workspace would become. All of it is read from the mirror, not from the sandbox. */
export interface Candidate {
  tree: string;
  /** The remote branch's head or else a commit of the base, and then the base if the work has merged it. */
  parents: string[];
  /** The agent's own changes. */
  changes: FileChange[];
  /** Those of the changed files that are pointers. */
  lfsFiles: LfsFile[];
  /** There is nothing to add to the first parent. */
  isEmpty: boolean;
}

export async function candidateOf(bench: Bench): Promise<Candidate> {
  const commit = await commitOf(bench);
  const changed = new Set(commit.changes.map(({ path }) => path));
  const lfsFiles = (await bench.source.mirror.lfs.filesIn(commit.tree)).filter(({ path }) => changed.has(path));
  await bench.workspace.exportLfsFiles(lfsFiles);
  return { ...commit, lfsFiles };
}

/** The files and links whose content is new, rather than only moved. Of those in LFS, the pointer is `id`. */
export function newContentIn({ changes, lfsFiles }: Candidate): { path: string; id: string; lfsFile?: LfsFile }[] {
  const earlier = new Set(changes.map(({ before }) => before?.id));
  const inLfs = new Map(lfsFiles.map((file) => [file.path, file]));
  return changes.flatMap(({ path, content }) =>
    content && content.mode !== SUBMODULE_MODE && !earlier.has(content.id)
      ? { path, id: content.id, lfsFile: inLfs.get(path) }
      : [],
  );
}

async function commitOf({ source, workspace }: Bench): Promise<Omit<Candidate, 'lfsFiles'>> {
  const { mirror, baseSha, branchSha } = source;
  const { snapshot, start } = workspace.state;
  await workspace.exportToMirror();
  const tree = await mirror.treeOf(snapshot);
  const baseInWork = (await mirror.mergeBase(baseSha, [snapshot])) ?? start;

  if (branchSha === null || (await mirror.isAncestor(baseInWork, branchSha))) {
    const parent = branchSha ?? baseInWork;
    const changes = await mirror.changes(parent, tree);
    return { tree, parents: [parent], changes, isEmpty: changes.length === 0 };
  }
  const changes = await changesInMerge(source, tree, branchSha, baseInWork);
  return { tree, parents: [branchSha, baseInWork], changes, isEmpty: false };
}

async function changesInMerge({ mirror }: Source, tree: string, branch: string, base: string): Promise<FileChange[]> {
  const fork = (await mirror.mergeBase(base, [branch])) ?? base;
  const [fromBranch, fromBase, onBranch, onBase] = await Promise.all([
    mirror.changes(branch, tree),
    mirror.changes(base, tree),
    mirror.changes(fork, branch),
    mirror.changes(fork, base),
  ]);
  return ownChangesInMerge({ fromBranch, fromBase, onBranch, onBase });
}
