import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { FileError, type Sandbox } from '../../../core/ports/sandbox.ts';
import { plural } from '../../../core/text/format.ts';
import { argument, problem, success, tool } from './tool.ts';

const FILE_BYTES = 10 * 1024 * 1024;
const READ_LINES = 2_000;
const READ_CHARACTERS = 50_000;

const path = argument.describe('From the top of the repository, or absolute');

async function readText(sandbox: Sandbox, file: string): Promise<string> {
  const bytes = await sandbox.readFile(file, FILE_BYTES);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new FileError(`${file} is not UTF-8 text. Use \`bash\` for it.`);
  return Buffer.from(bytes).toString();
}

export const read = tool({
  name: 'read',
  description: `Read a text file, up to ${READ_LINES} lines at a time.`,
  schema: z.object({
    path,
    offset: z.int().min(0).optional().describe('The first line to show, counting from 1'),
    limit: z.int().min(1).optional().describe('How many lines to show'),
  }),
  readOnly: true,
  async run({ path, offset, limit = READ_LINES }, { sandbox }) {
    const text = await readText(sandbox, path);
    if (text === '') return success('[The file is empty.]');
    const lines = text.split(/(?<=\n)/);
    const first = offset || 1;
    if (first > lines.length) return problem(`${path} has only ${plural(lines.length, 'line')}.`);

    let length = 0;
    const wanted = lines.slice(first - 1, first - 1 + Math.min(limit, READ_LINES));
    const shown = wanted.filter((line) => {
      length += line.length;
      return length <= READ_CHARACTERS;
    });
    if (shown.length === 0) return problem(`Line ${first} is too long to show. Use \`bash\` to look at a part of it.`);
    const next = first + shown.length;
    const rest =
      next <= lines.length ? `[Lines ${first} to ${next - 1} of ${lines.length}. Go on with offset ${next}.]` : '';
    return success(shown.join('') + rest);
  },
});

export const write = tool({
  name: 'write',
  description: 'Create a file, or replace all of one. Missing folders are created.',
  schema: z.object({ path, content: z.string() }),
  readOnly: false,
  async run({ path, content }, { sandbox }) {
    await sandbox.writeFile(path, Buffer.from(content));
    return success(`Wrote ${path}.`);
  },
});

export const edit = tool({
  name: 'edit',
  description: 'Replace one passage of a file. `old` must occur exactly once, whitespace included.',
  schema: z.object({ path, old: z.string().min(1), new: z.string() }),
  readOnly: false,
  async run(input, { sandbox }) {
    const text = await readText(sandbox, input.path);
    // Models write LF whatever the file has. A file that has only CRLF stays that way.
    const isCrlf = text.includes('\r\n') && !/(?<!\r)\n/.test(text);
    const asInFile = (passage: string) => (isCrlf ? passage.replace(/\r?\n/g, '\r\n') : passage);
    const [before, after] = [asInFile(input.old), asInFile(input.new)];
    if (before === after) return problem('`old` and `new` are the same, so nothing would change.');

    const at = text.indexOf(before);
    if (at < 0) return problem(`\`old\` is not in ${input.path}. Read the file, and copy the passage exactly.`);
    if (text.includes(before, at + 1)) {
      const times = Math.max(2, text.split(before).length - 1);
      return problem(`\`old\` occurs ${times} times in ${input.path}. Add lines around it until it is unique.`);
    }
    await sandbox.writeFile(input.path, Buffer.from(text.slice(0, at) + after + text.slice(at + before.length)));
    return success(`Edited ${input.path}.`);
  },
});
