import { posix } from 'node:path';
import { z } from 'zod';
import { count } from '../../../core/text/format.ts';
import { printable } from '../../../support/terminal.ts';
import { runScript } from './script.ts';
import { argument, problem, success, tool } from './tool.ts';

const SHOWN_LINES = 200;
const SHOWN_CHARACTERS = 30_000;
const LINE_LENGTH = 400;
const READ_BYTES = 1024 * 1024;

/**
 * Takes an absolute path, pathspecs on lines, and options for `git grep`. The first line printed is the folder that
 * the names start from. A path that git ignores is searched all the same, since it was asked for by name.
 * `--untracked` passes over tracked files that match an ignore rule, so those get a search of their own.
 */
const SEARCH = `
set -f; IFS='
'
path=$1 specs=$2; shift 2
[ -e "$path" ] || { echo "$path does not exist." >&2; exit 2; }
if [ -d "$path" ]; then folder=$path; else folder=\${path%/*}/ specs=":(literal)\${path##*/}"; fi
cd "$folder" || exit 2
printf '%s\\n' "$folder"
git() { command git -c core.quotePath=false "$@"; }
is_known() { [ -e .git ] || { [ "$(git rev-parse --is-inside-work-tree 2>/dev/null)" = true ] && ! git check-ignore -q "$path"; }; }
if [ ! -d "$path" ] || ! is_known; then
  export GIT_DIR=/nonexistent
  git grep --no-index "$@" -- $specs; exit
fi
forced=$(git ls-files --cached --ignored --exclude-standard -- $specs)
[ -z "$forced" ] || git --literal-pathspecs grep "$@" -- $forced
git grep --untracked "$@" -- $specs`;

/** The files with no line that fails to match nothing, which is all of them. */
const EVERY_FILE = ['--files-without-match', '--invert-match', '-e', ''];

/** Git knows no braces. One pair is all that searches need. */
function alternatives(glob: string): string[] {
  const [whole, choices] = /\{([^{}]*)\}/.exec(glob) ?? [];
  return whole && choices ? choices.split(',').map((choice) => glob.replace(whole, () => choice)) : [glob];
}

/** Git's own `icase` finds nothing when it is used from a folder below the top. */
function inEitherCase(glob: string): string {
  return glob.replace(/\[.*?\]|\\.|([a-z])/gi, (kept, letter) =>
    letter ? `[${letter.toLowerCase()}${letter.toUpperCase()}]` : kept,
  );
}

function pathspecs(glob: string): string {
  return alternatives(glob)
    .map((each) => `:(glob)${each.includes('/') ? '' : '**/'}${each}`)
    .join('\n');
}

function shown(lines: readonly string[], folder: string, isCut: boolean): string {
  let length = 0;
  const kept = lines
    .slice(0, SHOWN_LINES)
    .map((line) => (line.length > LINE_LENGTH ? `${[...line.slice(0, LINE_LENGTH)].slice(0, -1).join('')}…` : line))
    .map((line) => (line === '--' || folder === '' ? line : `${folder}/${line}`))
    .filter((line) => {
      length += line.length;
      return length <= SHOWN_CHARACTERS;
    });
  const total = `${isCut ? 'more than ' : ''}${count(lines.length)}`;
  const rest = `[${kept.length} of ${total} lines. Narrow the search with \`pattern\`, \`path\` or \`glob\`.]`;
  return printable([...kept, ...(isCut || kept.length < lines.length ? [rest] : [])].join('\n'));
}

export const search = tool({
  name: 'search',
  description: 'Search the text of files, or find files by name. Ignored files are left out, unless `path` names them.',
  schema: z.object({
    pattern: argument.optional().describe('A regular expression, as for `grep -P`. Without it, files are listed'),
    path: argument.optional().describe('A folder or a file. Default: the whole repository'),
    glob: argument.optional().describe('Only files like this, such as `*.{ts,tsx}` or `src/**/*user*`'),
    ignore_case: z.boolean().optional(),
    context: z.int().min(0).max(20).optional().describe('Lines to show around each match'),
  }),
  readOnly: true,
  async run({ pattern, path = '.', glob = '*', ignore_case = false, context = 0 }, { sandbox }) {
    const where = [
      posix.resolve(sandbox.workspace, path),
      pathspecs(ignore_case ? inEitherCase(glob) : glob),
      '--no-color',
    ];
    const how = ['-nI', `--context=${context}`, ...(ignore_case ? ['-i'] : [])];
    const grep = (syntax: string) =>
      runScript(sandbox, SEARCH, [...where, ...(pattern ? [...how, syntax, '-e', pattern] : EVERY_FILE)], READ_BYTES);
    let result = await grep('--perl-regexp');
    // Git can be built without Perl's syntax.
    if (result.stderr.includes('USE_LIBPCRE')) result = await grep('--extended-regexp');
    if (result.exitCode > 1) {
      return problem(
        `${result.stderr}\nCheck \`path\`, and put a backslash before any of ()[]{}*+? that is plain text.`,
      );
    }

    const [folder = '', ...lines] = result.stdout.replace(/\n$/, '').split('\n');
    if (lines.length === 0) return success('[Nothing was found. Try a looser search, or `ignore_case`.]');
    const relative = posix.relative(sandbox.workspace, folder);
    return success(shown(lines, relative.startsWith('..') ? folder.replace(/\/$/, '') : relative, result.isCut));
  },
});
