import type { AgentSession } from '../../../core/ports/agent.ts';
import { entriesOf, type JournalEntry } from '../../../core/run/journal.ts';
import { uncheckedChanges } from '../../../core/run/unchecked-changes.ts';
import { clip } from '../../../core/text/markdown.ts';
import { success, type Tool } from '../tools/tool.ts';
import { pinnedIn } from './context.ts';
import { prompt } from './prompts.ts';

/** These are reminders. The conversation has them in full. */
const TASK_LENGTH = 8_000;
const STEERING_LENGTH = 8_000;

/** Makes the first `finish` of changed work come back, with the task and a list of things to try. */
export function withSelfCheck(tools: readonly Tool[]): Tool[] {
  return tools.map((tool) => ({
    ...tool,
    async run(input, session) {
      const result = await tool.run(input, session);
      if (result.conclusion?.kind !== 'finished' || !isDue(session)) return result;
      return { ...success(checklist(session)), selfCheck: true };
    },
  }));
}

const isSelfCheck = ({ type, data }: JournalEntry) => type === 'tool_call' && data.selfCheck === true;

function isDue({ spec, entries, runEntries }: AgentSession): boolean {
  if (!spec.agent.selfCheck || spec.purpose === 'plan' || runEntries.some(isSelfCheck)) return false;
  return uncheckedChanges(entries, isSelfCheck).length > 0;
}

function checklist({ spec, entries }: AgentSession): string {
  const pinned = pinnedIn(entries);
  const steering = entriesOf(pinned, 'note').flatMap(({ data }) => (data.from === 'person' ? data.text : []));
  return prompt('self-check', {
    task: clip(entriesOf(pinned, 'instruction')[0]?.data.text ?? spec.instruction, TASK_LENGTH),
    steering: clip(steering.join('\n\n'), STEERING_LENGTH),
    checks: spec.repo.checks.map(({ run }) => `\`${run}\``),
  });
}
