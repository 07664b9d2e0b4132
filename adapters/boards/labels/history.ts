/** Reads who is behind an issue from its events, on any board that is an issue tracker of a forge. */

import { type Act, type Person, type Provenance, sameName } from '../../../core/issue.ts';

/** `Who` is an account as the service gives it. `by` is null where it does not say. `at` is in epoch milliseconds. */
export interface Deed<Who> {
  by: Who | null;
  at: number;
}

/** `edited` is of the title or the description. */
export type IssueEvent<Who> = Deed<Who> &
  ({ kind: 'labeled' | 'unlabeled'; label: string } | { kind: 'closed' | 'reopened' | 'edited' });

export interface History<Who> {
  author: Who | null;
  createdAt: number;
  /** Oldest first. */
  events: IssueEvent<Who>[];
}

export const UNKNOWN_DEED: Deed<never> = { by: null, at: 0 };

const GHOST: Person = { name: 'ghost', handles: [], standing: 'outsider' };

/** These services tell the time in whole seconds. */
const endOfSecond = (time: number) => time - (time % 1000) + 999;

/** The event that put the label on the issue, if the history reaches that far. */
export function labelling<Who>(events: readonly IssueEvent<Who>[], label: string): IssueEvent<Who> | undefined {
  const last = events.findLast((event) => 'label' in event && sameName(event.label, label));
  return last?.kind === 'labeled' ? last : undefined;
}

export function closing<Who>({ events }: History<Who>): Deed<Who> {
  const last = events.findLast(({ kind }) => kind === 'closed' || kind === 'reopened');
  return last?.kind === 'closed' ? last : UNKNOWN_DEED;
}

/** What brings an issue back to a column that it had all along: a reopening, or a label that the workflow requires. */
export function isReturn<Who>(event: IssueEvent<Who>, requiredLabels: readonly string[]): boolean {
  if (event.kind !== 'labeled') return event.kind === 'reopened';
  return requiredLabels.some((label) => sameName(label, event.label));
}

/** An `updatedAt` that tells apart two states within one second, by counting that second's events. */
export function revisedAt(updatedAt: number, events: readonly Deed<unknown>[]): number {
  const latest = Math.max(updatedAt, ...events.map(({ at }) => at));
  return latest + Math.min(999, events.filter(({ at }) => at === latest).length);
}

/** `describe` says what an account may do in the issue's repository. */
export async function provenanceOf<Who extends { login: string }>(
  { author, events }: History<Who>,
  moves: readonly Deed<Who>[],
  describe: (account: Who) => Promise<Person>,
): Promise<Provenance> {
  const edits = new Map(events.filter(({ kind }) => kind === 'edited').map((edit) => [edit.by?.login, edit]));
  // One after another, so that `describe` is asked about each account once and can remember it.
  const actsOf = async (deeds: Iterable<Deed<Who>>) => {
    const acts: Act[] = [];
    for (const { by, at } of deeds) acts.push({ by: by && (await describe(by)), at: endOfSecond(at) });
    return acts;
  };
  return {
    author: author ? await describe(author) : GHOST,
    moves: await actsOf(moves),
    edits: await actsOf(edits.values()),
  };
}
