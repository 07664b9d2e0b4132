import { Misconfiguration, Refusal } from '../../core/errors.ts';
import type { Board } from '../../core/ports/board.ts';
import type { Effect } from '../../core/task/effect.ts';

/** If the session is gone, or sessions have been turned off, what a person must read becomes a comment after all. */
export async function showActivity(
  board: Board,
  issueId: string,
  { session, key, activity }: Extract<Effect, { kind: 'activity' }>,
): Promise<void> {
  const text = 'text' in activity && activity.kind !== 'progress' ? activity.text : null;
  try {
    if (board.sessions) await board.sessions.ensureActivity(session, key, activity);
    else if (text) await board.ensureComment(issueId, key, text);
  } catch (error) {
    if (!board.sessions || !(error instanceof Refusal) || error instanceof Misconfiguration) throw error;
    // Progress is not worth a line in the log every few seconds.
    if (!text) return;
    await board.ensureComment(issueId, key, text);
    throw new Refusal(error.message, 'The agent session could not be written to, so this was posted as a comment.');
  }
}
