import type { StepDiff } from '../../../core/run/journal.ts';
import { wholeLines } from '../../../core/text/whole-lines.ts';
import type { Redact } from '../../../support/redact.ts';

const KEPT_CHARACTERS = 24_000;

/** More is read than is kept, so that a secret which begins in the kept part is seen whole. */
export const DIFF_BYTES = 64_000;

/** Redaction cannot match a secret of several lines, since a diff puts a mark before each of them. */
function hidesSecret(patch: string, redact: Redact): boolean {
  const sides = [/^-.*\n|^[+ ]/gm, /^\+.*\n|^[- ]/gm].map((notOfSide) => patch.replace(notOfSide, ''));
  return sides.some((side) => redact(side) !== side);
}

/** `printed` is the start of git's output, and longer than `DIFF_BYTES` if there was more. */
export function stepDiff(printed: string, redact: Redact): StepDiff | undefined {
  if (printed === '') return undefined;
  const isCut = Buffer.byteLength(printed) > DIFF_BYTES;
  const whole = redact(isCut ? printed.slice(0, printed.lastIndexOf('\n') + 1) : printed);
  const patch = hidesSecret(whole, redact) ? '' : wholeLines(whole, KEPT_CHARACTERS);
  return { patch, truncated: isCut || patch.length < whole.length };
}
