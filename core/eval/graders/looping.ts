/** Finds, after the fact, each circle that the agent would have been nudged out of. */

import { type Circling, circlingIn, SYMPTOMS, startsAfresh, type Turn, turnsIn } from '../../run/circling.ts';
import { type JournalEntry, threadOf } from '../../run/journal.ts';
import { shortLine } from '../../text/table.ts';
import type { Observation } from './finding.ts';

const NAMES_LENGTH = 80;

export function loops(entries: readonly JournalEntry[]): Observation[] {
  return stretchesOf(entries).flatMap((stretch) =>
    circlesIn(turnsIn(stretch)).map(({ kind, turns }): Observation => {
      const names = shortLine([...new Set(turns.flatMap(({ calls }) => calls))].join(', '), NAMES_LENGTH);
      return {
        kind: 'looping',
        message: `The agent ${SYMPTOMS[kind]}, for ${turns.length} replies (${names}).`,
        entries: turns.flatMap(({ index }) => stretch[index] ?? []),
      };
    }),
  );
}

/** Each thread's entries, split wherever it had something new to go on. A sub-agent's report is its caller's. */
function stretchesOf(entries: readonly JournalEntry[]): JournalEntry[][] {
  const stretches: JournalEntry[][] = [];
  const open = new Map<string | undefined, JournalEntry[]>();
  for (const entry of entries) {
    const thread = entry.type === 'reported' ? undefined : threadOf(entry);
    let stretch = open.get(thread);
    if (!stretch || startsAfresh(entry)) {
      stretch = [];
      open.set(thread, stretch);
      stretches.push(stretch);
    }
    stretch.push(entry);
  }
  return stretches;
}

/** A circle that goes on, or that overlaps another, is one circle. */
function circlesIn(turns: readonly Turn[]): { kind: Circling; turns: Turn[] }[] {
  const circles: { kind: Circling; from: number; to: number }[] = [];
  for (let to = 1; to <= turns.length; to++) {
    const found = circlingIn(turns.slice(0, to));
    if (!found) continue;
    const from = to - found.turns.length;
    const last = circles.at(-1);
    if (last && from < last.to) last.to = to;
    else circles.push({ kind: found.kind, from, to });
  }
  return circles.map(({ kind, from, to }) => ({ kind, turns: turns.slice(from, to) }));
}
