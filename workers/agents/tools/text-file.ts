import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { FileError, type Sandbox } from '../../../core/ports/sandbox.ts';
import { count } from '../../../core/text/format.ts';
import { nearest } from '../../../support/spelling.ts';
import { runScript } from './script.ts';

const FILE_BYTES = 10 * 1024 * 1024;
const LISTED_ENTRIES = 200;
const SUGGESTIONS = 5;

const KIND =
  'if [ -d "$1" ]; then echo folder; elif [ -e "$1" ] || [ -h "$1" ]; then echo other; else echo missing; fi';
const LIST = `for entry in "$1"/* "$1"/.[!.]*; do
  if [ -d "$entry" ]; then printf '%s/\\n' "\${entry##*/}"; elif [ -e "$entry" ]; then printf '%s\\n' "\${entry##*/}"; fi
done`;
const NAMESAKES =
  'git -c core.quotePath=false ls-files --cached --others --exclude-standard -- ":(icase,glob)**/$1.*" ":(icase,glob)**/$1"';

export async function kindOf(sandbox: Sandbox, path: string): Promise<string> {
  return (await runScript(sandbox, KIND, [path])).stdout.trim();
}

async function linesFrom(sandbox: Sandbox, script: string, argument: string): Promise<string[]> {
  return (await runScript(sandbox, script, [argument])).stdout.split('\n').filter(Boolean);
}

async function aboutFolder(sandbox: Sandbox, path: string): Promise<string> {
  const entries = await linesFrom(sandbox, LIST, path);
  if (entries.length === 0) return `${path} is an empty folder. Name a file.`;
  const more =
    entries.length > LISTED_ENTRIES ? [`[Only the first ${count(LISTED_ENTRIES)}. Use \`search\` for more.]`] : [];
  return [`${path} is a folder. Name a file in it:`, ...entries.slice(0, LISTED_ENTRIES), ...more].join('\n');
}

/** The name is most often misspelled, in another folder, or given the wrong extension. */
async function aboutMissing(sandbox: Sandbox, path: string): Promise<string> {
  const { dir, base, name } = posix.parse(path);
  const sibling = nearest(base, await linesFrom(sandbox, LIST, dir || '.'));
  const namesakes = await linesFrom(sandbox, NAMESAKES, name);
  const guesses = new Set([...(sibling ? [posix.join(dir, sibling)] : []), ...namesakes]);
  guesses.delete(path);
  const advice =
    guesses.size > 0 ? `Did you mean ${[...guesses].slice(0, SUGGESTIONS).join(' or ')}?` : 'Find it with `search`.';
  return `${path} does not exist. ${advice}`;
}

export async function readBytes(sandbox: Sandbox, path: string): Promise<Uint8Array> {
  try {
    return await sandbox.readFile(path, FILE_BYTES);
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    const kind = await kindOf(sandbox, path);
    if (kind === 'folder') throw new FileError(await aboutFolder(sandbox, path));
    throw new FileError(
      kind === 'missing' ? await aboutMissing(sandbox, path) : `${error.message} Use \`bash\` for it.`,
    );
  }
}

export function asText(bytes: Uint8Array, path: string): string {
  if (!isUtf8(bytes) || bytes.includes(0)) throw new FileError(`${path} is not UTF-8 text. Use \`bash\` for it.`);
  return Buffer.from(bytes).toString();
}

export async function readText(sandbox: Sandbox, path: string): Promise<string> {
  return asText(await readBytes(sandbox, path), path);
}

export async function writeText(sandbox: Sandbox, path: string, text: string): Promise<void> {
  try {
    await sandbox.writeFile(path, Buffer.from(text));
  } catch (error) {
    throw error instanceof FileError
      ? new FileError(`${error.message} Check the path, or mend that with \`bash\`.`)
      : error;
  }
}
