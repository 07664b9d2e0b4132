import { z } from 'zod';
import { FileError } from '../../../core/ports/sandbox.ts';
import { Changes } from './editing/changes.ts';
import { parsePatch } from './editing/patch-format.ts';
import { problem, success, tool } from './tool.ts';

export const applyPatch = tool({
  name: 'apply_patch',
  description: `Add, update, move and delete files. Either all of the patch applies or none. Give three lines of context around each change, and the changes to a file from top to bottom:
*** Begin Patch
*** Add File: path
+each line
*** Update File: path
*** Move to: optional new path
@@ optional whole line above the change, such as its function's first
 context
-old
+new
*** Delete File: path
*** End Patch`,
  schema: z.object({
    input: z
      .string()
      .refine((text) => !text.includes('\0'), 'It may not hold a NUL character')
      .describe('The whole patch'),
  }),
  readOnly: false,
  async run({ input }, { sandbox }) {
    const changes = new Changes(sandbox);
    const lines: string[] = [];
    try {
      for (const patch of parsePatch(input)) lines.push(await changes.add(patch));
      await changes.apply();
      return { ...success(lines.join('\n')), changedOnly: changes.paths };
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      return problem(`No file was changed. Correct this, and send the whole patch again.\n${error.message}`);
    }
  },
});
