import type { Cutoffs, Leftover } from './leftover.ts';

export interface GitLogin {
  username: string;
  password: string;
}

export interface Remote {
  url: string;
  /**
   * Asked before each transfer, since tokens expire, and again with a login that the remote has `refused`. Null leaves
   * it to the host's own git and SSH set-up.
   */
  login(refused?: GitLogin | null): Promise<GitLogin | null>;
}

export interface NewCommit {
  tree: string;
  parents: readonly string[];
  message: string;
  author: { name: string; email: string };
  /** Epoch milliseconds. The same fields give the same commit on any machine. */
  at: number;
}

/** A file, a link (mode 120000) or a submodule (160000). */
export interface TreeEntry {
  path: string;
  mode: string;
  id: string;
}

export interface FileChange {
  path: string;
  /** The mode and object id afterwards, or null for a deletion. A rename is a deletion and an addition. */
  content: { mode: string; id: string } | null;
}

/**
 * A bare copy of one remote on this machine. It runs no hook, filter or other program that the repository names.
 * Several runs and processes may use it at once. Transfers throw an `Outage` when the network or the server
 * fails, and a `Refusal` with git's output when the remote says no. Commits and trees are given as full ids.
 */
export interface Mirror {
  /** Keeps the mirror from being collected, however long it lies idle, until the signal aborts. */
  keepUntil(signal: AbortSignal): void;
  /** The branch that the remote's HEAD names. Throws a `Refusal` if the remote has no commits. */
  defaultBranch(): Promise<string>;
  /** Brings these branches up to date, and returns their heads in the same order: null for one that is not there. */
  fetch(branches: readonly string[], signal?: AbortSignal): Promise<(string | null)[]>;
  /** A pack of everything that `want` reaches and `have` does not. */
  pack(want: readonly string[], have: readonly string[]): AsyncIterable<Uint8Array>;
  /** Takes in an untrusted pack, which may be thin. Throws a `Refusal` if it is malformed or incomplete. */
  absorb(pack: Uint8Array): Promise<void>;
  has(commit: string): Promise<boolean>;
  commit(commit: NewCommit): Promise<string>;
  treeOf(commit: string): Promise<string>;
  /** A commit counts as its own ancestor. */
  isAncestor(ancestor: string, descendant: string): Promise<boolean>;
  /** The newest ancestor of `commit` that any of `others` holds too. */
  mergeBase(commit: string, others: readonly string[]): Promise<string | null>;
  /** Between two commits or trees. */
  changes(from: string, to: string): Promise<FileChange[]>;
  /** The unified diff of one file between two commits. */
  diff(from: string, to: string, path: string): Promise<string>;
  /** Files of `tree` that hold conflict markers which none of `parents` has. */
  leftoverConflicts(tree: string, parents: readonly string[]): Promise<string[]>;
  /** All that a commit or tree holds, at any depth. */
  files(commit: string): Promise<TreeEntry[]>;
  /** A tar of every file as git stores it, whatever `.gitattributes` says. Submodules are empty folders. */
  archive(commit: string): AsyncIterable<Uint8Array>;
  /** Paths of the files directly inside a folder (`''` is the top), or none if there is no such folder. */
  listFiles(commit: string, folder: string): Promise<string[]>;
  readFile(commit: string, path: string): Promise<string | null>;
  /** Subjects of the latest commits that are not merges, newest first. */
  subjects(commit: string, count: number): Promise<string[]>;
  /** The tree that git makes of merging two commits, or null if they conflict. */
  mergeTree(ours: string, theirs: string): Promise<string | null>;
  /**
   * Fast-forwards the remote branch to `commit`, provided that it is at `expected` (null: does not exist).
   * `pushed` also covers a branch that is at `commit` already; `moved` means that it is somewhere else, or gone.
   * Where the remote is a checkout on that branch, its files follow, and uncommitted work there is a `Refusal`.
   */
  push(branch: string, commit: string, expected: string | null, signal?: AbortSignal): Promise<'pushed' | 'moved'>;
}

export interface Git {
  mirror(remote: Remote): Mirror;
  leftovers(cutoffs: Cutoffs): AsyncIterable<Leftover>;
}
