/** A run that starts from a fixed point in the past, is shown nothing that came after it, and delivers nowhere. */

import type { PlainFile } from '../ports/git.ts';
import type { Check } from '../settings.ts';

/** A `PlainFile` as JSON can hold it. */
export interface StoredFile extends Omit<PlainFile, 'content'> {
  base64: string;
}

/** The hidden checks. They run on the task's kept work, or else on `patch`, with `files` laid over it. */
export interface Grading {
  checks: Check[];
  files: StoredFile[];
  /** In base64. */
  patch: string | null;
}

export interface Replay {
  /** Its calls are charged to this evaluation in place of the day, so the spec's daily limits are that one's cap. */
  evaluation: string;
  /** A commit of the spec's repository, or the files of one that any worker can make for itself. */
  start: { commit: string } | { files: StoredFile[] };
  /** Only in a run that has no agent, so that no agent's run has anything to give away. */
  grading?: Grading;
}

/** What a grading run keeps with its task: the work as a patch, and the JSON of the cautions about it. */
export const GRADED_FILES = { patch: 'graded-patch', cautions: 'graded-cautions' };

export function storedFile({ content, ...file }: PlainFile): StoredFile {
  return { ...file, base64: Buffer.from(content).toString('base64') };
}

export function plainFile({ base64, ...file }: StoredFile): PlainFile {
  return { ...file, content: Buffer.from(base64, 'base64') };
}
