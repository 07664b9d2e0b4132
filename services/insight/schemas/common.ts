import { z } from 'zod';

export const time = z.iso.datetime();

export const phase = z.enum(['queued', 'running', 'waiting', 'review', 'merging', 'stopped', 'done', 'canceled']);

export const verification = z.enum(['passed', 'failed', 'not_run']);

export const pullState = z.enum(['open', 'merged', 'closed']);

export const usage = z.object({
  input_tokens: z.int(),
  output_tokens: z.int(),
  usd: z.number().nullable().describe("Null if a model's price was not known"),
});

export const action = z
  .object({ at: time, text: z.string().describe('One line, such as `bash: npm test`') })
  .describe("The agent's latest step");

export type Action = z.infer<typeof action>;
