/** A person's own working copy of a repository. */
export interface Checkout {
  root: string;
  /** As git has it, so it may hold a login. */
  remoteUrl: string | null;
  /** The remote's default branch, if the checkout knows it. */
  remoteBase: string | null;
  /** The branch that work would start from if this folder were the repository. */
  localBase: string | null;
  /** The files that git tracks, from the root. */
  paths: readonly string[];
  /** Empty for a file that is not among `paths`. */
  read(path: string): string;
}

export interface Checkouts {
  /** The checkout that holds this folder. It is only read, and no remote is asked. */
  at(folder: string): Promise<Checkout | null>;
  /** What git makes, or would make, of a file at this path. */
  standingOf(file: string): Promise<'tracked' | 'ignored' | 'untracked'>;
}
