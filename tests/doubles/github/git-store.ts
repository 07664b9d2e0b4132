import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../../support/repository.ts';

/** Changes whenever a branch does, since git replaces a ref's file to move it. Null if git is at work on them now. */
function stampOfBranches(path) {
  try {
    const loose = readdirSync(join(path, 'refs/heads'), { recursive: true }).map((name) => `refs/heads/${name}`);
    const stamps = [...loose, 'packed-refs'].map((name) => {
      const stats = statSync(join(path, name), { bigint: true, throwIfNoEntry: false });
      return `${name} ${stats?.ino} ${stats?.ctimeNs}`;
    });
    return stamps.join();
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
    return null;
  }
}

/** What GitHub does with the bare repository at `path`. */
export function gitStore(path) {
  const answers = new Map();
  const listing = { stamp: null, lines: '' };

  /** For questions about commits, whose answers never change. Null is git's "no". */
  function ask(...args) {
    const question = args.join(' ');
    if (!answers.has(question)) {
      try {
        answers.set(question, git(path, ...args));
      } catch (error) {
        if (error.status !== 1) throw error;
        answers.set(question, null);
      }
    }
    return answers.get(question);
  }

  const mergedTree = (base, head) => ask('merge-tree', '--write-tree', base, head);

  return {
    /** Every request needs these, so git is asked only after a change. */
    heads() {
      const stamp = stampOfBranches(path);
      if (stamp === null || stamp !== listing.stamp) {
        listing.lines = git(path, 'for-each-ref', '--format=%(refname:strip=2) %(objectname)', 'refs/heads');
        listing.stamp = stamp;
      }
      return new Map(listing.lines.split('\n').map((line) => line.split(' ')));
    },
    contains: (commit, ancestor) => ask('merge-base', '--is-ancestor', ancestor, commit) !== null,
    conflicts: (base, head) => mergedTree(base, head) === null,

    /** The diff of a file down to `line`, as GitHub shows it above a comment. */
    hunk(base, head, file, line) {
      const diff = ask('diff', '--unified=100000', `${base}...${head}`, '--', file).split('\n');
      const start = diff.findIndex((text) => text.startsWith('@@'));
      if (start < 0) throw new Error(`${file} is not part of the pull request.`);
      let reached = -1;
      return diff
        .slice(start)
        .filter((text) => (text.startsWith('-') ? reached < line : ++reached <= line))
        .join('\n');
    },

    /** A rebase is played as a squash: the base gains the same files in a straight line. */
    merge({ branch, base, head, method, message }) {
      const parents = method === 'merge' ? ['-p', base, '-p', head] : ['-p', base];
      const commit = git(path, 'commit-tree', mergedTree(base, head), ...parents, '-m', message);
      git(path, 'update-ref', `refs/heads/${branch}`, commit, base);
      return commit;
    },
    deleteBranch: (branch) => git(path, 'update-ref', '-d', `refs/heads/${branch}`),
  };
}
