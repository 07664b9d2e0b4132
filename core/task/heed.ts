/** What people do in a board's agent sessions. */

import { hasLabels, type Issue, isAllowed, type Person, roleOf } from '../issue.ts';
import type { SessionSignal } from '../ports/sessions.ts';
import type { Settings } from '../settings.ts';
import { readComment } from '../text/commands.ts';
import { codeSpan, inertLine } from '../text/markdown.ts';
import type { Draft } from './draft.ts';
import { obey } from './obey.ts';
import { answerIn } from './show-session.ts';
import { isLive } from './task.ts';
import { start } from './transitions.ts';

/** A mention that only gives a command, such as `status`, opens a session too. */
function asksForWork({ words }: SessionSignal): boolean {
  const { commands, hasProse } = readComment(words);
  const names = commands.map(({ name }) => name);
  return !names.includes('stop') && (hasProse || names.every((name) => name === 'retry'));
}

/**
 * Why a signal must not reach the task, as an answer to its author. It is asked before there is a task, so that a
 * refusal leaves nothing on the issue. `issue` is null for one that is not on the board.
 */
export function objectionTo(
  signal: SessionSignal,
  { author, issue, hasTask }: { author: Person; issue: Issue | null; hasTask: boolean },
  { tracker, permissions }: Settings,
): string | null {
  if (!isAllowed(author, permissions.people)) {
    const who = permissions.people.length > 0 ? 'those in `permissions.people`' : 'members';
    return `Drover works only for ${who}, so it did not act on this from ${inertLine(author.name)}.`;
  }
  if (signal.kind === 'stop' || signal.kind === 'dismiss') return hasTask ? null : 'There is nothing to stop.';
  if (!issue)
    return 'Drover works only on the issues that `tracker.provider` in its workflow covers, and this is not one.';
  if (!asksForWork(signal))
    return hasTask ? null : 'Drover has not worked on this issue. Say what to do, and it starts.';
  if (['done', 'canceled'].includes(roleOf(issue, tracker.columns)))
    return 'This issue is closed. Reopen it, and ask again.';
  const missing = tracker.requiredLabels.filter((label) => !hasLabels(issue, [label]));
  return missing.length > 0
    ? `Drover needs this issue to be labelled ${missing.map(codeSpan).join(' and ')}. Do that, and ask again.`
    : null;
}

/** Acts on a signal that met no objection. Its words have been heard already, so a live task needs no start. */
export function heed(draft: Draft, signal: SessionSignal): void {
  const { task } = draft;
  const { phase } = task.state;
  if (signal.kind === 'dismiss') {
    if (task.session?.id !== signal.session) return;
    delete task.session;
    // To tidy a finished conversation away is not to give up its pull request.
    if (phase === 'queued' || phase === 'running') draft.enter({ phase: 'stopped', reason: 'command' });
    return;
  }
  answerIn(draft, signal.session);
  if (signal.kind === 'stop') {
    obey(draft, { name: 'stop' }, (text) => draft.comment(text));
    return;
  }
  const wouldRideAlong = (phase === 'review' || phase === 'merging') && !draft.hasRead(task.notes.sent - 1);
  if (asksForWork(signal) && (!isLive(task) || wouldRideAlong)) start(draft);
}
