/**
 * Git LFS for a sandbox that may not have git-lfs. The objects lie where git-lfs keeps them, so it makes no difference
 * if the image has it and it takes over.
 */

/** Sets `$object` to the place of `$oid` in the store at `$lfs`. */
const LOCATE = `object=$lfs/objects/$(echo "$oid" | sed 's,^\\(..\\)\\(..\\),\\1/\\2/&,')`;

/** Lists the objects that came from the remote, and so need no saving. */
const SUPPLIED = '"$lfs/supplied"';

const READ_INPUT = `
set -e
lfs=$(git rev-parse --git-common-dir)/lfs
mkdir -p "$lfs/tmp"
input=$lfs/tmp/drover-$$
trap 'rm -f "$input"' EXIT
cat >"$input"
size=$(($(wc -c <"$input")))
oid=
[ "$size" -gt 1024 ] || oid=$(sed -n '2s/^oid sha256:\\([0-9a-f]\\{64\\}\\)$/\\1/p' "$input")`;

/** Git puts the quoted path for `%f`, and `%` for `%%`. A file that was committed whole, by mistake, stays as it is. */
export const CLEAN_FILTER = `${READ_INPUT}
staged=$(git rev-parse --quiet --verify :0:%f) || true
if [ -n "$oid" ] || [ "$size" = 0 ] || [ "$(git hash-object --no-filters "$input")" = "$staged" ]; then cat "$input"; exit; fi
oid=$(sha256sum <"$input" 2>/dev/null || shasum -a 256 <"$input")
oid=$(echo "$oid" | cut -c1-64)
${LOCATE}
mkdir -p "$(dirname "$object")"
mv -f "$input" "$object"
printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:%%s\\nsize %%s\\n' "$oid" "$size"`;

export const SMUDGE_FILTER = `${READ_INPUT}
${LOCATE}
if [ -f "$object" ]; then cat "$object"; else cat "$input"; fi`;

/** Standard input has the ids of objects from the remote. Prints those that are not here yet. */
export const LACKING_OBJECTS = `
lfs=$GIT_DIR/lfs
mkdir -p "$lfs/objects" "$lfs/tmp"
tee -a ${SUPPLIED} | sed 's,^\\(..\\)\\(..\\).*,& \\1/\\2/&,' | while read -r oid place; do
  [ -f "$lfs/objects/$place" ] || echo "$oid"
done
sort -u -o ${SUPPLIED} ${SUPPLIED}`;

/** Standard input is the content of `$oid`. */
export const STORE_OBJECT = `
lfs=$GIT_DIR/lfs
${LOCATE}
mkdir -p "\${object%/*}"
cat >"$lfs/tmp/$oid"
mv -f "$lfs/tmp/$oid" "$object"`;

/**
 * Sets `$objects` to a commit that holds the content of each new LFS file in the index, under its id. The same files
 * give the same commit, so a chain of checkpoints holds them once.
 */
export const COMMIT_NEW_OBJECTS = `
lfs=.git/lfs
objects=
if [ -d "$lfs/objects" ]; then
  touch ${SUPPLIED}
  git grep --cached -ahoE --no-line-number --no-color '^oid sha256:[0-9a-f]{64}$' -- ':(attr:filter=lfs)' |
    cut -c12- | sort -u | grep -vxFf ${SUPPLIED} | while read -r oid; do
    ${LOCATE}
    [ -f "$object" ] || continue
    blob=$(git hash-object -w --no-filters "$object")
    printf '100644 blob %s\\t%s\\n' "$blob" "$oid"
  done >"$lfs/new"
  objects=$(GIT_AUTHOR_DATE='@0 +0000' GIT_COMMITTER_DATE='@0 +0000' git commit-tree -m LFS "$(git mktree <"$lfs/new")")
fi`;

/** Takes the objects out of the commit that the body of `$SNAPSHOT`'s message names. */
export const RESTORE_NEW_OBJECTS = `
lfs=.git/lfs
objects=$(git log -1 --format=%b "$SNAPSHOT")
[ -z "$objects" ] || git ls-tree "$objects" | while read -r _ _ blob oid; do
  ${LOCATE}
  mkdir -p "\${object%/*}"
  git cat-file blob "$blob" >"$object"
done`;

/** Prints at most `$size` bytes of `$oid`, if it is here. */
export const PRINT_OBJECT = `
lfs=.git/lfs
${LOCATE}
[ ! -f "$object" ] || head -c "$size" "$object"`;
