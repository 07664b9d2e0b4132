import type { Outcome } from '../../../core/run/outcome.ts';
import { approvalNotice, failureNotice, planNotice, questionNotice } from '../../../core/text/notices.ts';
import type { Conversation, Message } from '../schemas/task.ts';
import type { Milestones } from './milestones.ts';
import { iso, type KnownTask, type ViewParts } from './parts.ts';

/** What Drover told people when a run ended so, or null if that was nothing. */
function wordsFor(outcome: Outcome): string | null {
  switch (outcome.kind) {
    case 'delivered':
    case 'unchanged':
      return outcome.report.summary;
    case 'asked':
      return questionNotice(outcome.question);
    case 'planned':
      return planNotice(outcome.plan);
    case 'needs_approval':
      return approvalNotice(outcome.requests, outcome.diff);
    case 'failed':
      return failureNotice(outcome.failure);
    default:
      return null;
  }
}

/**
 * The built-in board's thread is shown as it is. A remote one is never asked, since that would spend its rate limit:
 * the conversation is what people have said to the agent, and how each run ended.
 */
export async function conversationOf(
  { board, monitor }: ViewParts,
  milestones: Milestones,
  { task, issue }: KnownTask,
): Promise<Conversation> {
  const card = await board?.card(issue.identifier);
  if (card) {
    const messages = card.comments.map(({ id, createdAt, author, body }): Message => {
      return { id, at: iso(createdAt), from: author === 'drover' ? 'drover' : 'person', body };
    });
    return { messages };
  }
  const recorded = (await milestones.of(task.runs)).flatMap(({ runId, seq, at, type, data }): Message[] => {
    const place = { id: `${runId}/${seq}`, at: iso(at) };
    if (type === 'note') return data.from === 'person' ? [{ ...place, from: 'person', body: data.text }] : [];
    const body = type === 'ended' && wordsFor(data);
    return body ? [{ ...place, from: 'drover', body }] : [];
  });
  const unread = (await monitor.inbox(issue.id))
    .filter(({ from }) => from === 'person')
    .map(({ text }, index): Message => ({ id: `unread/${index}`, at: null, from: 'person', body: text }));
  return { messages: [...recorded, ...unread] };
}
