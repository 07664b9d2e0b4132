import { z } from 'zod';
import { plural } from '../../../core/text/format.ts';
import { replacePassage } from './editing/passage.ts';
import { readText, writeText } from './text-file.ts';
import { argument, problem, success, tool } from './tool.ts';

const READ_LINES = 2_000;
const READ_CHARACTERS = 50_000;

const path = argument.describe('From the top of the repository, or absolute');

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
    if (first > lines.length) return problem(`${path} has only ${plural(lines.length, 'line')}. Give a lower offset.`);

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
    await writeText(sandbox, path, content);
    return { ...success(`Wrote ${path}.`), changedOnly: [path] };
  },
});

export const edit = tool({
  name: 'edit',
  description: 'Replace one passage of a file. Copy `old` from the file, with enough around it to occur only once.',
  schema: z.object({ path, old: z.string().min(1, 'It is empty: create a file with `write`'), new: z.string() }),
  readOnly: false,
  async run(input, { sandbox }) {
    const { content, line, isExact } = replacePassage(await readText(sandbox, input.path), input);
    await writeText(sandbox, input.path, content);
    const caveat = isExact
      ? ''
      : ' `old` differed from the file in whitespace or quotes, and `new` was fitted to the file.';
    return { ...success(`Edited ${input.path} at line ${line}.${caveat}`), changedOnly: [input.path] };
  },
});
