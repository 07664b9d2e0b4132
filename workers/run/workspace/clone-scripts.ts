/** The scripts that make a clone. All but `CHECK_OUT` work on the repository or submodule that `$GIT_DIR` names. */

import { UPDATE_SUBMODULES } from './git-scripts.ts';

const DELETE_REFS = "git for-each-ref --format='delete %(refname)' | git update-ref --no-deref --stdin";

const SET_UP_LFS = `
git config filter.lfs.clean "$CLEAN_FILTER"
git config filter.lfs.smudge "$SMUDGE_FILTER"
git config filter.lfs.required true
git config lfs.skipDownloadErrors true`;

/** Standard input is a pack. */
export const RECEIVE = `
git init --quiet
${SET_UP_LFS}
git index-pack --stdin >/dev/null`;

/** For a clone that lacks nothing. Setup may have replaced its filters. */
export const KEEP = SET_UP_LFS;

/** Prints the index, with what it records of each file brought up to date. */
export const REFRESH_INDEX = `
git update-index -q --refresh >/dev/null || true
cat .git/index || true`;

/** Standard input is what `REFRESH_INDEX` printed. */
export const WRITE_INDEX = 'cat >.git/index';

/** A submodule's own work tree may be missing, or not made yet. */
const IN_SUBMODULE = 'export GIT_WORK_TREE=.';

/** Makes a submodule known to its parent, and prints the ids that it holds already. */
export const REGISTER_SUBMODULE = `
git config --file "$PARENT/config" "submodule.$NAME.url" "$URL"
git config --file "$PARENT/config" "submodule.$NAME.update" checkout
[ -d "$GIT_DIR/refs" ] || { mkdir -p "$GIT_DIR"; git init --quiet --bare; git config core.bare false; }
${IN_SUBMODULE}
${SET_UP_LFS}
git for-each-ref --format='%(objectname)'`;

/** Standard input is a pack. */
export const RECEIVE_IN_SUBMODULE = `${IN_SUBMODULE}
git index-pack --stdin >/dev/null
${DELETE_REFS}`;

/** Standard input is commands for `git update-ref`. */
export const SET_SUBMODULE_REFS = `${IN_SUBMODULE}
git update-ref --stdin`;

/**
 * Of a clone that was there already, only the objects, settings and ignored files stay. It is cleaned only if it must be,
 * since that takes the empty folders that setup made too. Its index is refreshed first so that files which do not change
 * keep their times, which build tools go by.
 */
export const CHECK_OUT = `
${DELETE_REFS}
rm -rf .git/logs
git update-ref "refs/remotes/origin/$BASE" "$BASE_SHA"
git update-index -q --refresh >/dev/null || true
git checkout --quiet --force -B "$BRANCH" "$COMMIT"
[ -z "$(git ls-files --others --exclude-standard --directory --no-empty-directory)" ] || git clean -ffdq
${UPDATE_SUBMODULES}`;
