import { z } from 'zod';
import { parseJson } from '../../../core/json.ts';

/*
 * Issues and comments are two feeds, each ordered by `updatedAt`. A change can become visible after later ones
 * have, so reading only past the newest one seen would lose it. Each poll therefore reads a feed twice over:
 *
 *        settled                  seen
 *   ────────┤───────overlap─────────┤───────fresh───────▶ Linear's clock
 *             the oldest page only        every page
 *
 * Usually the overlap fits in its page. After a bulk edit it does not, and `settled` works through it a page at a
 * time, inside the request that each poll makes anyway.
 */

/** How long a change may take to become visible. */
export const SETTLING_MS = 30_000;

export const OVERLAP_PAGE_SIZE = 50;

const time = z.number().min(0).max(8.64e15);
const positionSchema = z.object({ settled: time, seen: time });
/** Agent sessions are read after `since`. `given` are the ids of what the last poll found there. */
const sessionPositionSchema = z.object({ since: time, given: z.array(z.string()) });
const cursorSchema = z.object({
  /** Names the scope and ready column whose waiting issues have been listed. */
  listed: z.string(),
  issues: positionSchema,
  comments: positionSchema,
  sessions: sessionPositionSchema.optional(),
});

export type Position = z.infer<typeof positionSchema>;
export type SessionPosition = z.infer<typeof sessionPositionSchema>;
export type Cursor = z.infer<typeof cursorSchema>;

export interface Stamped {
  updatedAt: string;
}

/** Null for text that this adapter did not write, such as the cursor of another kind of board. */
export function parseCursor(text: string | null): Cursor | null {
  return cursorSchema.safeParse(parseJson(text ?? '')).data ?? null;
}

/** The place in a feed from which every change after `askedAt` will be read. */
export function startingPosition(newest: readonly Stamped[], askedAt: number): Position {
  const settled = askedAt - SETTLING_MS;
  return { settled, seen: newest.length === 0 ? settled : Math.max(...timesOf(newest)) };
}

export function freshRange({ seen }: Position) {
  return { updatedAt: { gt: new Date(seen).toISOString() } };
}

export function overlapRange({ settled, seen }: Position) {
  return { updatedAt: { gt: new Date(settled).toISOString(), lte: new Date(seen).toISOString() } };
}

/** `fresh` is the first page alone: whatever changes while the others are read is newer, and waits for the next poll. */
export function advance(
  position: Position,
  read: { fresh: readonly Stamped[]; overlap: readonly Stamped[]; askedAt: number },
): Position {
  const settled = Math.min(read.askedAt - SETTLING_MS, reachOf(read.overlap));
  return { settled: Math.max(position.settled, settled), seen: Math.max(position.seen, ...timesOf(read.fresh)) };
}

/** The time up to which a page of the overlap is complete. */
function reachOf(overlap: readonly Stamped[]): number {
  if (overlap.length < OVERLAP_PAGE_SIZE) return Number.POSITIVE_INFINITY;
  const times = timesOf(overlap);
  const last = Math.max(...times);
  // The page may end part-way through a millisecond, which is then read again. A whole page in one millisecond is
  // a single bulk edit, which became visible at once, and reading it again would never get past it.
  return Math.min(...times) === last ? last : last - 1;
}

function timesOf(nodes: readonly Stamped[]): number[] {
  return nodes.map((node) => Date.parse(node.updatedAt));
}
