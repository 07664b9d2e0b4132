import { z } from 'zod';

const words = z.string().refine((text) => text.trim() !== '', 'It may not be empty');

const issueFields = z.strictObject({
  title: words.max(1000),
  description: z
    .string()
    .nullable()
    .transform((text) => text ?? ''),
  column: z.string(),
  labels: z.array(words),
  priority: z
    .int()
    .min(0)
    .max(4)
    .nullable()
    .transform((priority) => priority || null),
  blocked_by: z.array(z.string()),
});

export const issueChanges = issueFields.partial();
export const newIssue = issueChanges.required({ title: true });
export const newComment = z.strictObject({ body: words });

export const command = z.strictObject({
  command: z.string(),
  argument: z.union([z.string(), z.number()]).nullish(),
  approval: z
    .string()
    .optional()
    .describe("The task's `approval.id` as it was read. If that no longer waits, nothing is done"),
});

export const newReview = z.strictObject({
  verdict: z.enum(['approve', 'request_changes']),
  body: z.string().default(''),
  comments: z
    .array(z.strictObject({ path: z.string().min(1), line: z.int().min(1), body: z.string().min(1) }))
    .default([]),
});

export const merge = z.strictObject({ head_sha: z.string().min(1).describe('The commit that was reviewed') });

const cursor = z.coerce.number().int().min(0).describe("The last reply's `next`");
const limit = z.coerce.number().int().min(1).max(1000);

export const taskQuery = z.object({ cursor: cursor.optional(), limit: limit.default(200) });
export const eventQuery = z.object({ cursor: cursor.default(0), limit: limit.default(1000) });
export const boardQuery = z.object({
  limit: limit.default(100).describe('The most cards in each column'),
  q: z.string().max(200).default('').describe("Words to find in a card's identifier, title and labels"),
});
export const reportQuery = z.object({
  since: z.string().optional().describe('Days or weeks, such as `7d` or `4w`, a UTC day, or `all`. Default: `30d`'),
  until: z.string().optional().describe('The last UTC day, such as `2026-01-31`. Default: today'),
});

export type IssueChanges = z.input<typeof issueChanges>;
export type NewIssue = z.input<typeof newIssue>;
export type NewComment = z.input<typeof newComment>;
export type CommandRequest = z.input<typeof command>;
export type NewReview = z.input<typeof newReview>;
export type MergeRequest = z.input<typeof merge>;
