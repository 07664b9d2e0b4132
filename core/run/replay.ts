/** A run that starts from a fixed point in the past, sees nothing after it, and delivers nowhere. */

/** A file for a tree. `mode` is git's: `100644`, `100755`, or `120000` for a link, whose content is its target. */
export interface TreeFile {
  path: string;
  mode: string;
  base64: string;
}

/** A full commit id of the repository, or the files of a repository that has one commit and needs no remote. */
export type Origin = { commit: string } | { files: TreeFile[] };

export interface Replay {
  origin: Origin;
  /** Only for `verify`. The checks run on the origin, then the kept work or else `patch`, and then `files` on top. */
  overlay?: { patch: string | null; files: TreeFile[] };
}
