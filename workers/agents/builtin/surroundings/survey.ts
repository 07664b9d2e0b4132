/** Looks round the sandbox in two calls at most. Files come from the base commit, which no agent has touched. */

import type { Output, Sandbox } from '../../../../core/ports/sandbox.ts';
import { textOf } from '../../../sandbox/shell.ts';
import { type Document, INSTRUCTION_FILES, importsOf, withinBudget } from './instructions.ts';
import { type Skill, skillsIn } from './skills.ts';

const TIMEOUT_MS = 30_000;
const OUTPUT_BYTES = 32 * 1024 * 1024;
const MOST_SKILL_FILES = 200;

/** Asking the others would be slow, or would make them download something. */
const QUICK_TO_ANSWER = 'git node deno bun python3 go rustc java ruby php gcc clang';
const ONLY_NAMED = `npm pnpm yarn pip uv poetry pytest cargo mvn gradle dotnet bundle composer swift mix make cmake bazel
bash rg jq curl wget psql mysql sqlite3 redis-cli chromium`;

const READ = 'git cat-file --batch --follow-symlinks 2>/dev/null';

/** Prints the paths of skills, a NUL, the files named on its input, and every path. Programs go to standard error. */
const LOOK = `
for skill in .agents/skills/*/SKILL.md .agents/skills/*/*/SKILL.md .claude/skills/*/SKILL.md .claude/skills/*/*/SKILL.md; do
  [ ! -f "$skill" ] || printf '%s\\n' "$skill"
done
printf '\\0'
${READ}
git ls-tree -r -z --name-only "$COMMIT" 2>/dev/null
set -f
for name in $ONLY_NAMED; do ! command -v $name >/dev/null || echo $name >&2; done
for name in $QUICK_TO_ANSWER; do
  command -v $name >/dev/null || continue
  case $name in go) flag=version;; java) flag=-version;; *) flag=--version;; esac
  version=$(GOTOOLCHAIN=local RUSTUP_AUTO_INSTALL=0 $name $flag 2>&1) && echo $name $version >&2
done`;

export interface Survey {
  paths: string[];
  /** Each with its version, where that is known. */
  programs: string[];
  instructions: Document[];
  skills: Skill[];
}

function headOf({ bytes, omitted }: Output): Buffer {
  return Buffer.from(omitted > 0 ? bytes.subarray(0, bytes.length / 2) : bytes);
}

/** Reads git's answers for `paths` off the front of `output`. A path that is not a file there is left out. */
function readAnswers(output: Buffer, paths: readonly string[]): { documents: Document[]; rest: Buffer } {
  const documents: Document[] = [];
  let rest = output;
  for (const path of paths) {
    const start = rest.indexOf('\n') + 1;
    const [, type, size] = /(\w+) (\d+)\n$/.exec(rest.toString('utf8', 0, start)) ?? [];
    if (type === 'blob') documents.push({ path, text: rest.toString('utf8', start, start + Number(size)) });
    rest = rest.subarray(size ? start + Number(size) + 1 : start);
  }
  return { documents, rest };
}

function programsIn(output: string): string[] {
  const lines = output.split('\n').filter(Boolean).sort();
  return lines.map((line) => [line.split(' ', 1)[0], ...(/\d+\.\d+(?:\.\d+)?/.exec(line) ?? [])].join(' '));
}

export async function survey(sandbox: Sandbox, commit: string): Promise<Survey> {
  const run = (script: string, paths: readonly string[]) =>
    sandbox.exec({
      argv: ['sh', '-c', script],
      env: { COMMIT: commit, GIT_DIR: '.git', QUICK_TO_ANSWER, ONLY_NAMED },
      stdin: Buffer.from(paths.map((path) => `${commit}:${path}\n`).join('')),
      timeoutMs: TIMEOUT_MS,
      maxOutputBytes: OUTPUT_BYTES,
    });
  const { stdout, stderr } = await run(LOOK, INSTRUCTION_FILES);
  const output = headOf(stdout);
  const gap = output.indexOf(0);
  const skillFiles = output.toString('utf8', 0, gap).split('\n').filter(Boolean).slice(0, MOST_SKILL_FILES);
  const { documents, rest } = readAnswers(output.subarray(gap + 1), INSTRUCTION_FILES);
  const main = documents.find(({ text }) => text.trim());

  const imports = main ? importsOf(main) : [];
  const wanted = [...imports, ...skillFiles];
  const more = wanted.length > 0 ? readAnswers(headOf((await run(READ, wanted)).stdout), wanted).documents : [];
  return {
    paths: rest.toString().split('\0').slice(0, -1),
    programs: programsIn(textOf(stderr)),
    instructions: withinBudget(main ? [main, ...more.filter(({ path }) => imports.includes(path))] : []),
    skills: skillsIn(more.filter(({ path }) => skillFiles.includes(path))),
  };
}
