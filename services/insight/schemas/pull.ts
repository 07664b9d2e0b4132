import { z } from 'zod';
import { pullState, time, verification } from './common.ts';

const review = z.object({
  id: z.string(),
  at: time,
  body: z.string(),
  verdict: z.enum(['approve', 'request_changes', 'comment']),
  comments: z.array(
    z.object({ thread: z.string(), path: z.string(), line: z.int().nullable(), hunk: z.string(), body: z.string() }),
  ),
});

const check = z.object({
  command: z.string(),
  result: z.enum(['passed', 'flaky', 'failed']),
  ms: z.number(),
  output: z.string().nullable().describe('Null once the run has expired'),
});

export const pullView = z.object({
  identifier: z.string(),
  forge: z.string().describe('Only on the `local` one can it be reviewed and merged here'),
  number: z.int(),
  url: z.string(),
  state: pullState,
  title: z.string(),
  body: z.string().describe("Markdown. On a remote forge, the agent's summaries"),
  draft: z.boolean().nullable().describe('Null on a remote forge'),
  branch: z.string(),
  base: z.string().nullable(),
  head_sha: z.string(),
  conflicted: z.boolean(),
  verification,
  checks: z.array(check).describe("Drover's own checks of `head_sha`"),
  ci_failures: z.array(
    z.object({ name: z.string(), step: z.string().nullable(), url: z.string().nullable(), log: z.string() }),
  ),
  reviews: z.array(review).describe('Empty on a remote forge'),
  replies: z.array(z.object({ thread: z.string().nullable(), body: z.string() })).describe("Drover's answers"),
});

const fileDiff = z.object({
  path: z.string(),
  status: z.enum(['added', 'modified', 'deleted']),
  additions: z.int(),
  deletions: z.int(),
  binary: z.boolean(),
  patch: z.string().describe('The hunks of a unified diff, from the first `@@`'),
  truncated: z.boolean().describe('`patch` is cut short. For a file over 2 MiB it is empty, and lines are not counted'),
});

export const diffView = z.object({
  base_sha: z.string().describe('Where the branch left the base'),
  head_sha: z.string(),
  files: z.array(fileDiff),
  omitted_files: z.int(),
});

export type Review = z.infer<typeof review>;
export type PullView = z.infer<typeof pullView>;
export type FileDiff = z.infer<typeof fileDiff>;
export type DiffView = z.infer<typeof diffView>;
