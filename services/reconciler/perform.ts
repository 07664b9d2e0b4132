import { type Role, sameName } from '../../core/issue.ts';
import type { Outside } from '../../core/ports/outside.ts';
import type { TaskStore } from '../../core/ports/store.ts';
import type { TrackerSettings } from '../../core/settings.ts';
import type { Effect, EffectResult } from '../../core/task/effect.ts';
import { isCommanding, positionOf } from '../../core/task/position.ts';
import type { Task } from '../../core/task/task.ts';
import { showActivity } from './activities.ts';

const DONE: EffectResult = { kind: 'done' };

export interface EffectContext {
  outside: Outside;
  store: TaskStore;
  tracker: TrackerSettings;
  issueId: string;
  task: Task;
}

/** Tries one effect. Throws whatever the service throws. */
export async function perform(effect: Effect, context: EffectContext): Promise<EffectResult> {
  if (effect.service === 'board') return performOnBoard(effect, context);
  if (effect.service === 'forge') return performOnForge(effect, context);
  await context.outside.notify(effect.text);
  return DONE;
}

async function performOnBoard(
  effect: Extract<Effect, { service: 'board' }>,
  context: EffectContext,
): Promise<EffectResult> {
  const board = context.outside.board();
  if (effect.kind === 'column') return moveCard(effect.role, context);
  if (effect.kind === 'follow_up') {
    const { key, title, description, labels } = effect;
    return {
      kind: 'filed',
      issue: await board.ensureFollowUp(context.issueId, key, { title, description, labels }, context.tracker.columns),
    };
  }
  if (effect.kind === 'comment') await board.ensureComment(context.issueId, effect.key, effect.body);
  else if (effect.kind === 'activity') await showActivity(board, context.issueId, effect);
  else if (effect.kind === 'receipt') await board.ensureReceipt(context.issueId, effect.commentId);
  else await board.ensureLink(context.issueId, { url: effect.url, title: effect.title });
  return DONE;
}

/** Reads the card first, so that a move which already landed is not made again, and a person's command stands. */
async function moveCard(role: Role, context: EffectContext): Promise<EffectResult> {
  const { outside, store, tracker, issueId, task } = context;
  const board = outside.board();
  const column = tracker.columns[role];
  const issue = await board.issue(issueId);
  if (!issue || !column) return DONE;

  const position = positionOf(issue, tracker);
  if (position === role) {
    // The move may have landed only in part, or have been made by something that leaves old labels on.
    await board.ensureColumn(issueId, issue.column, issue.column);
    return { kind: 'moved', issue };
  }
  if (position !== task.card.position && isCommanding(position)) {
    await store.observe(issueId, { issue });
    return DONE;
  }
  const after = await board.ensureColumn(issueId, column, issue.column);
  const wasOvertaken = !sameName(after.column, column) && !sameName(after.column, issue.column);
  return wasOvertaken ? moveCard(role, context) : { kind: 'moved', issue: after };
}

async function performOnForge(
  effect: Extract<Effect, { service: 'forge' }>,
  { outside }: EffectContext,
): Promise<EffectResult> {
  const forge = outside.forge(effect.repoUrl);
  switch (effect.kind) {
    case 'open':
      return { kind: 'opened', pull: await forge.ensurePullRequest(effect.content) };
    case 'merge':
      return { kind: 'merge', result: await forge.ensureMerged(effect.number, effect.headSha, effect.wasQueued) };
    case 'section':
      await forge.ensureSection(effect.number, effect.section);
      return DONE;
    case 'reply':
      await forge.ensureReply(effect.number, { key: effect.key, thread: effect.thread, body: effect.body });
      return DONE;
    case 'request_review':
      await forge.ensureReviewRequested(effect.number, effect.handles);
      return DONE;
    case 'close':
      await forge.ensureClosed(effect.number);
      return DONE;
  }
}
