import { z } from 'zod';
import { ROLES } from '../../../core/issue.ts';
import { time } from './common.ts';
import { taskSummary } from './task.ts';

const boardCard = z.object({
  identifier: z.string(),
  title: z.string(),
  url: z.string().nullable().describe('The issue on a remote board'),
  labels: z.array(z.string()),
  priority: z.int().nullable().describe('From 1, the most urgent, to 4'),
  updated_at: time,
  task: taskSummary.nullable().describe('Null for an issue that has never been in the ready column'),
});

const boardColumn = z.object({
  name: z.string(),
  role: z.enum(ROLES).nullable(),
  total: z.int().describe('How many cards match, of which `cards` are the first'),
  cards: z.array(boardCard),
});

export const boardView = z.object({
  tracker: z.string().describe('`tracker.kind`. Only `local`, the built-in board, can be edited here'),
  columns: z.array(boardColumn),
});

export const issueComment = z.object({
  id: z.string(),
  author: z.string().describe("Drover's own is `drover`"),
  body: z.string(),
  created_at: time,
  received: z.boolean(),
});

export const issueView = z.object({
  identifier: z.string(),
  title: z.string(),
  description: z.string(),
  column: z.string(),
  labels: z.array(z.string()),
  priority: z.int().nullable(),
  blocked_by: z.array(z.string()),
  links: z.array(z.object({ url: z.string(), title: z.string() })),
  comments: z.array(issueComment),
});

export type BoardCard = z.infer<typeof boardCard>;
export type BoardColumn = z.infer<typeof boardColumn>;
export type BoardView = z.infer<typeof boardView>;
export type IssueComment = z.infer<typeof issueComment>;
export type IssueView = z.infer<typeof issueView>;
