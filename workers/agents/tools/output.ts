import { FileError, type Sandbox } from '../../../core/ports/sandbox.ts';
import { clip } from '../../../core/text/markdown.ts';
import { digest } from '../../../support/digest.ts';

/** The most of an output that is kept at all. */
export const KEPT_BYTES = 2 * 1024 * 1024;

const SHOWN_CHARACTERS = 30_000;
const KEPT_FILES = 20;

/** Git sees nothing here, so these files are never saved or delivered. */
const FOLDER = '.git/drover-output';

const filesIn = new WeakMap<Sandbox, string[]>();

/** The name comes from the content, so that a call that is repeated still has the same result. */
async function keep(sandbox: Sandbox, output: string): Promise<string> {
  const path = `${FOLDER}/${digest(output).slice(0, 8)}.txt`;
  const files = [...(filesIn.get(sandbox) ?? []).filter((file) => file !== path), path];
  filesIn.set(sandbox, files.slice(-KEPT_FILES));
  for (const old of files.slice(0, -KEPT_FILES)) {
    await sandbox.writeFile(old, Buffer.from('[This output is no longer kept. Make the call again.]\n'));
  }
  await sandbox.writeFile(path, Buffer.from(`${clip(output, KEPT_BYTES + 1_000)}\n`));
  return path;
}

/** An output that fits in the model's window. A long one loses its middle, and is kept in a file. */
export async function fitted(output: string, sandbox: Sandbox): Promise<string> {
  if (output.length <= SHOWN_CHARACTERS) return output;
  const advice = await keep(sandbox, output).then(
    (path) => `The rest is in ${path}: use \`search\` or \`read\` on that.`,
    (error) => (error instanceof FileError ? `${error.message} Ask for less.` : Promise.reject(error)),
  );
  return `[This output is cut. ${advice}]\n${clip(output, SHOWN_CHARACTERS)}`;
}
