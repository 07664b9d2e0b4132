import { Refusal } from '../../../core/errors.ts';
import { type FileChange, type Mirror, SUBMODULE_MODE } from '../../../core/ports/git.ts';
import { wholeLines } from '../../../core/text/whole-lines.ts';
import type { DiffView, FileDiff } from '../schemas/pull.ts';

const MOST_FILES = 300;
const READABLE_BYTES = 2 * 2 ** 20;
const FILE_CHARACTERS = 100_000;
const ALL_CHARACTERS = 2_000_000;

export interface Comparison {
  /** The branches that hold the two commits, for a mirror that lacks them. */
  branches: string[];
  baseSha: string;
  headSha: string;
}

/** Git writes a file that became a link as two sections with one header, and one that became a folder as several. */
function hunksOf(diff: string): string {
  const sections = diff.split(/(?<=\n)(?=diff --git )/);
  const header = diff.slice(0, diff.indexOf('\n') + 1);
  return sections
    .filter((section) => section.startsWith(header) && section.includes('\n@@'))
    .map((section) => section.slice(section.indexOf('\n@@') + 1))
    .join('');
}

/** A null `diff` is one too large to read. */
function fileDiff({ path, before, content }: FileChange, diff: string | null, room: number): FileDiff {
  const hunks = hunksOf(diff ?? '');
  const lines = hunks.split('\n');
  const patch = wholeLines(hunks, Math.min(room, FILE_CHARACTERS));
  return {
    path,
    status: !content ? 'deleted' : before ? 'modified' : 'added',
    additions: lines.filter((line) => line.startsWith('+')).length,
    deletions: lines.filter((line) => line.startsWith('-')).length,
    binary: hunks === '' && /^Binary files /m.test(diff ?? ''),
    patch,
    truncated: diff === null || patch.length < hunks.length,
  };
}

function filesOf({ before, content }: FileChange): string[] {
  return [before, content].flatMap((side) => (side && side.mode !== SUBMODULE_MODE ? side.id : []));
}

async function forkOf(mirror: Mirror, { branches, baseSha, headSha }: Comparison): Promise<string> {
  const hasBoth = async () => (await mirror.has(headSha)) && (await mirror.has(baseSha));
  if (!(await hasBoth())) await mirror.fetch(branches);
  if (await hasBoth()) return (await mirror.mergeBase(headSha, [baseSha])) ?? baseSha;
  throw new Refusal("The repository no longer has this pull request's commits.", 'Look for them on the forge.');
}

/** What the head has changed since it left the base. Git is asked, and never the forge's API. */
export async function diffOf(mirror: Mirror, comparison: Comparison): Promise<DiffView> {
  const { headSha } = comparison;
  const fork = await forkOf(mirror, comparison);
  const changes = await mirror.changes(fork, headSha);
  const files: FileDiff[] = [];
  let room = ALL_CHARACTERS;
  const shown = changes.slice(0, MOST_FILES);
  const sizes = await mirror.sizes(shown.flatMap(filesOf));
  for (const change of shown) {
    const isReadable = filesOf(change).every((id) => (sizes.get(id) ?? 0) <= READABLE_BYTES);
    const diff = isReadable ? await mirror.diff(fork, headSha, change.path) : null;
    const file = fileDiff(change, diff, room);
    room -= file.patch.length;
    files.push(file);
  }
  return { base_sha: fork, head_sha: headSha, files, omitted_files: changes.length - files.length };
}
