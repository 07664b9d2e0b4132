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
  /** For a submodule on the same server, where `login` opens only this repository. */
  loginAt?(url: string): Remote['login'];
}

export interface NewCommit {
  tree: string;
  parents: readonly string[];
  message: string;
  author: { name: string; email: string };
  /** Epoch milliseconds. The same fields give the same commit on any machine. */
  at: number;
  /** The text of an SSH private key. */
  signingKey?: string | null;
}

export interface PastCommit {
  id: string;
  /** Null for a first commit. */
  parent: string | null;
  message: string;
}

export const FILE_MODE = '100644';
export const EXECUTABLE_MODE = '100755';
export const LINK_MODE = '120000';
export const SUBMODULE_MODE = '160000';

/** A file, a link or a submodule. */
export interface Content {
  mode: string;
  id: string;
}

export interface TreeEntry extends Content {
  path: string;
}

/** A file that is in no repository yet. A link's content is the path that it points to. */
export interface PlainFile {
  path: string;
  mode: string;
  content: Uint8Array;
}

/** A rename is a deletion and an addition. */
export interface FileChange {
  path: string;
  /** Null for an addition. */
  before: Content | null;
  /** Null for a deletion. */
  content: Content | null;
}

/** An entry of `.gitmodules`. */
export interface Submodule {
  name: string;
  path: string;
  url: string;
  /** It says `update = none`, so clones go without it. */
  isSkipped: boolean;
}

/** A file that git holds only a pointer to. `oid` is the SHA-256 of its content. */
export interface LfsFile {
  path: string;
  oid: string;
  size: number;
}

/** A mirror's Git LFS objects. Their server is the remote's own, whatever `.lfsconfig` says. */
export interface LfsStore {
  /** The pointers in a commit or tree, at the paths that its attributes give to LFS. */
  filesIn(commit: string): Promise<LfsFile[]>;
  has(file: LfsFile): Promise<boolean>;
  /** Downloads those that are not here yet. Throws a `Refusal` that names the ones that cannot be had. */
  fetch(files: readonly LfsFile[], signal?: AbortSignal): Promise<void>;
  read(file: LfsFile): AsyncIterable<Uint8Array>;
  /** Keeps untrusted content under the id that it really has. */
  add(content: Uint8Array): Promise<void>;
  /** Uploads those that the remote lacks. */
  push(files: readonly LfsFile[], signal?: AbortSignal): Promise<void>;
}

/**
 * A bare copy of one remote on this machine. It runs no hook, filter or other program that the repository names.
 * Several runs and processes may use it at once. Transfers throw an `Outage` when the network or the server
 * fails, and a `Refusal` with git's output when the remote says no. Commits and trees are given as full ids.
 */
export interface Mirror {
  readonly lfs: LfsStore;
  /** Keeps the mirror from being collected, however long it lies idle, until the signal aborts. */
  keepUntil(signal: AbortSignal): void;
  /** The branch that the remote's HEAD names. Throws a `Refusal` if the remote has no commits. */
  defaultBranch(): Promise<string>;
  /** As `fetch` of the default branch and this one, with no connection spent on learning the former's `name`. */
  fetchWithDefault(branch: string, signal?: AbortSignal): Promise<{ name: string; heads: (string | null)[] }>;
  /** Brings these branches up to date, and returns their heads in the same order: null for one that is not there. */
  fetch(branches: readonly string[], signal?: AbortSignal): Promise<(string | null)[]>;
  /**
   * Fetches every branch and tag, and `commit` even if it is on none, and returns the ids by ref. Only the first call
   * lists the remote. Throws a `Refusal` if the remote does not have the commit.
   */
  fetchAll(commit: string, signal?: AbortSignal): Promise<Map<string, string>>;
  submodules(commit: string): Promise<Submodule[]>;
  /**
   * The mirror for a URL from `.gitmodules`. It has this one's login only on the same server. Throws a `Refusal` for
   * a URL that would run a program, or that leads from a server to this machine's own files.
   */
  submodule(url: string): Mirror;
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
  /** What was merged with `commit` on the way to its descendant `tip`: the other sides of the first 50 merges. */
  mergedWith(commit: string, tip: string): Promise<string[]>;
  /** Between two commits or trees. */
  changes(from: string, to: string): Promise<FileChange[]>;
  /** The unified diff of one file between two commits. */
  diff(from: string, to: string, path: string): Promise<string>;
  /** All that differs between two commits or trees, binary files included, as `git apply` takes it. */
  patch(from: string, to: string): Promise<Buffer>;
  /** The tree that a patch makes of a commit or tree. Throws a `Refusal` if it does not apply. */
  apply(base: string, patch: Uint8Array): Promise<string>;
  /** The tree of a commit or tree with these files laid over it. They replace whatever is in their way. */
  overlay(base: string, files: readonly PlainFile[]): Promise<string>;
  /** Files of `tree` that hold conflict markers which none of `parents` has. */
  leftoverConflicts(tree: string, parents: readonly string[]): Promise<string[]>;
  /** All that a commit or tree holds, at any depth. */
  files(commit: string): Promise<TreeEntry[]>;
  /** A tar of every file as git stores it, whatever `.gitattributes` says. Submodules are empty folders. */
  archive(commit: string): AsyncIterable<Uint8Array>;
  /** Paths of the files directly inside a folder (`''` is the top), or none if there is no such folder. */
  listFiles(commit: string, folder: string): Promise<string[]>;
  readFile(commit: string, path: string): Promise<string | null>;
  /** The size of each of these files, by id. */
  sizes(ids: readonly string[]): Promise<Map<string, number>>;
  /** Each of these items in turn, with the content of the file that its id names. */
  read<Item extends { id: string }>(items: readonly Item[]): AsyncIterable<[Item, Buffer]>;
  /** Subjects of the latest commits that are not merges, newest first. */
  subjects(commit: string, count: number): Promise<string[]>;
  /** The commits that `tip` reaches and `since` does not, newest first, without merges. */
  history(tip: string, since: string | null): AsyncIterable<PastCommit>;
  /** The commit that an id names. It may be shortened, and followed by steps such as `~3` and `^2`. */
  resolve(revision: string): Promise<string | null>;
  /** The tree that git makes of merging two commits, or null if they conflict. */
  mergeTree(ours: string, theirs: string): Promise<string | null>;
  /**
   * Fast-forwards the remote branch to `commit`, provided that it is at `expected` (null: does not exist).
   * `pushed` also covers a branch that is at `commit` already; `moved` means that it is somewhere else, or gone.
   * Where the remote is a checkout on that branch, its files follow, and uncommitted work there is a `Refusal`.
   */
  push(branch: string, commit: string, expected: string | null, signal?: AbortSignal): Promise<'pushed' | 'moved'>;
  /** Goes as far towards pushing a new branch as it can with nothing sent. The remote's hooks and rules do not run. */
  rehearsePush(branch: string, commit: string, signal?: AbortSignal): Promise<void>;
  /** Deletes the remote branch if it is at `commit`. Returns whether it is gone, as one that never existed is. */
  deleteBranch(branch: string, commit: string): Promise<boolean>;
}

export interface Git {
  mirror(remote: Remote): Mirror;
  /** A repository on this machine with one commit, of these files. The same files give the same commit anywhere. */
  standalone(files: readonly PlainFile[]): Promise<{ url: string; commit: string }>;
  leftovers(cutoffs: Cutoffs): AsyncIterable<Leftover>;
}
