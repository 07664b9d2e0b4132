import { Refusal } from '../../core/errors.ts';
import type { Comment, Issue } from '../../core/issue.ts';
import { objectionTo } from '../../core/task/heed.ts';
import type { ControlParts } from '../control-parts.ts';

/**
 * Leaves out the signals that Drover will not act on, and says why in their sessions. This is the poller's one write,
 * since there may be no task to owe it. It is made before the cursor advances, and repeating it changes nothing.
 */
export async function admitSignals(
  { outside, workflow, log }: ControlParts,
  comments: readonly Comment[],
  known: { issues: ReadonlyMap<string, Issue>; tasks: ReadonlyMap<string, unknown> },
): Promise<Comment[]> {
  const admitted: Comment[] = [];
  const opened = new Set<string>();
  for (const comment of comments) {
    const { id, issueId, author, signal } = comment;
    const hasTask = known.tasks.has(issueId) || opened.has(issueId);
    const subject = { author, issue: known.issues.get(issueId) ?? null, hasTask };
    const text = signal && objectionTo(signal, subject, workflow.current.settings);
    if (!text) {
      admitted.push(comment);
      if (signal) opened.add(issueId);
    } else if (signal.kind !== 'dismiss') {
      // A session that is under way has not failed because one thing said in it was refused.
      const activity = { kind: signal.kind === 'open' ? 'failure' : 'result', text } as const;
      await outside
        .board()
        .sessions?.ensureActivity(signal.session, `refusal-${id}`, activity)
        .catch((error) => {
          if (!(error instanceof Refusal)) throw error;
          log.warn({}, `An agent session could not be told why it was refused. ${error.message}`);
        });
    }
  }
  return admitted;
}
