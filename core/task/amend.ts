/** What hindsight adds to a task. Each returns null if the task is no longer as it was found. */

import { sameName } from '../issue.ts';
import type { Lesson } from '../lessons/lessons.ts';
import type { FollowUp } from '../run/outcome.ts';
import { type Decision, Draft, type Facts } from './draft.ts';
import type { Attempt, PeoplesLines } from './history.ts';
import { historyIn } from './keep-history.ts';

export function awaitsMeasuring({ result, edits }: Attempt): boolean {
  return result === 'merged' && edits.length > 0;
}

/** Saving it replaces the task's timer, so `decide` must follow it. */
function draftOf(facts: Facts): Draft {
  const draft = new Draft(facts);
  draft.wakeAt(facts.now);
  return draft;
}

export function takeLines(facts: Facts, index: number, lines: PeoplesLines | null): Decision | null {
  const draft = draftOf(facts);
  const attempt = historyIn(draft).attempts[index];
  if (!attempt || !awaitsMeasuring(attempt)) return null;
  Object.assign(attempt, { lines, edits: [] });
  return draft.decision;
}

/** One write records the proposal and owes it, so it is filed once. The task had `known` proposals when it was chosen. */
export function propose(facts: Facts, known: number, lesson: Lesson, text: FollowUp): Decision | null {
  const draft = draftOf(facts);
  const { proposals } = historyIn(draft);
  if (proposals.length !== known || facts.gone) return null;
  const { key, repoUrl, wordings } = lesson;
  proposals.push({ key, at: facts.now, title: text.title, repoUrl, wordings, issue: null });

  // With these, it is in Drover's scope and goes to the same repository.
  const { repos, tracker } = draft.settings;
  const routing = [...tracker.requiredLabels, ...repos.flatMap(({ url, labels }) => (url === repoUrl ? labels : []))];
  const labels = facts.issue.labels.filter((label) => routing.some((wanted) => sameName(wanted, label)));
  draft.owe({ service: 'board', kind: 'follow_up', key, ...text, labels });
  return draft.decision;
}
