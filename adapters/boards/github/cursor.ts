/** GitHub may show a change a little after the time that it gives it. */
const OVERLAP_MS = 60_000;
/** Rounding keeps most idle polls from writing a new cursor. */
const STEP_MS = 10_000;

/** `time` is when a poll began, on GitHub's clock. */
export function cursorAt(time: number): string {
  return `github ${time - (time % STEP_MS)}`;
}

/** The time from which changes are wanted. Null for no cursor, or for one that another board made. */
export function sinceOf(cursor: string | null): number | null {
  const time = /^github (\d+)$/.exec(cursor ?? '')?.[1];
  return time === undefined ? null : Number(time) - OVERLAP_MS;
}
