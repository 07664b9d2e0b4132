/** The tools with which the agent speaks to people. */

import { z } from 'zod';
import type { AgentSession } from '../../../core/ports/agent.ts';
import { type Conclusion, entriesOf, type ToolResult } from '../../../core/run/journal.ts';
import { MOST_FOLLOW_UPS } from '../../../core/task/limits.ts';
import { resultsOfLatestReply } from '../builtin/conversation.ts';
import { problem, success, tool } from './tool.ts';

const words = z.string().trim().min(1);

/** A tool that calls this is not `readOnly`: a background process may have changed files since the last step. */
async function conclude(session: AgentSession, conclusion: Conclusion, output: string): Promise<ToolResult> {
  if (await session.hasNotes())
    return problem('Not yet: a message has just come in. Act on it first, then call this again.');
  if (resultsOfLatestReply(session.runEntries).some(({ isError }) => isError))
    return problem('Not yet: an earlier call of this reply failed. Read its result first, then call this again.');
  return { ...success(output), conclusion };
}

export const plan = tool({
  name: 'plan',
  description: 'Replace your checklist, which people see on the issue.',
  schema: z.object({
    steps: z.array(z.object({ text: words.max(200), status: z.enum(['pending', 'in_progress', 'done']) })).max(30),
  }),
  readOnly: true,
  run: async ({ steps }) => ({ ...success('The checklist is updated.'), plan: steps }),
});

export const ask = tool({
  name: 'ask',
  description: 'Ask a person a question, and stop until they answer. Your files are kept.',
  schema: z.object({ question: words.describe('Markdown. Give the options, and the one that you recommend') }),
  readOnly: false,
  run: ({ question }, session) => conclude(session, { kind: 'asked', question }, 'The question was posted.'),
});

export const finish = tool({
  name: 'finish',
  description: 'Hand in your work. It comes back to you if the checks fail or a reviewer wants changes.',
  schema: z.object({
    summary: words.describe('Markdown for the reviewer: what you changed and why, since you last handed in'),
    title: z.string().optional().describe('One line, for the commit and the pull request'),
    template: z.string().optional().describe("The repository's pull request template, filled in, if it has one"),
    replies: z
      .array(z.object({ thread: z.coerce.string(), body: words }))
      .optional()
      .describe('What you did about each review thread'),
  }),
  readOnly: false,
  run({ summary, title, template, replies = [] }, session) {
    const report = { summary, title: title?.trim() || null, template: template?.trim() || null, replies };
    return conclude(session, { kind: 'finished', report }, 'Handed in.');
  },
});

const oneLine = (text: string) => text.replace(/\s+/g, ' ');

export const followUp = tool({
  name: 'follow_up',
  description: `File an issue in the backlog, for worthwhile work that you found outside your task. A person decides whether it is done. At most ${MOST_FOLLOW_UPS}.`,
  schema: z.object({
    title: words.max(200),
    description: words.max(10_000).describe('Markdown, for someone who has not seen your work: what, where and why'),
  }),
  readOnly: true,
  async run(input, { entries, spec }) {
    if (spec.isDirect) return problem('This task is on no board, so nothing can be filed. Mention it in `finish`.');
    const title = oneLine(input.title);
    const filed = entriesOf(entries, 'tool_call').flatMap(({ data }) => data.followUp ?? []);
    if (filed.some((each) => each.title.toLowerCase() === title.toLowerCase()))
      return problem('You have filed an issue with this title already. Go on with your task.');
    if (filed.length >= MOST_FOLLOW_UPS)
      return problem(`You have filed ${MOST_FOLLOW_UPS} issues, which is the limit. Mention this one in \`finish\`.`);
    return {
      ...success('Drover will file it in the backlog. Go on with your task.'),
      followUp: { title, description: input.description },
    };
  },
});
