/** What the agent is told when a sandbox is ready for it. */

import {
  entriesOf,
  isStep,
  type JournalEntry,
  type JournalEvent,
  standingConclusion,
} from '../../../core/run/journal.ts';
import { clip } from '../../../core/text/markdown.ts';
import type { Run } from '../run.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Source } from './source.ts';

const STRAYS_LENGTH = 2_000;

const NEW_SANDBOX =
  'You are in a new sandbox. The files of your work are kept, but background processes, ignored files, changes that were too large to save and anything outside the workspace are gone.';
const GO_ON =
  'A person asked you to go on, and added nothing. Read the task again, do what is left, and call `finish`.';

export const LOST_WORK: JournalEvent = {
  type: 'note',
  data: {
    from: 'drover',
    text: 'Your unpushed changes could not be restored, because the history that they were built on is gone from the repository. Make them again.',
  },
};

export function aside(text: string): JournalEvent {
  return { type: 'aside', data: { text } };
}

function unlessSaid(entries: readonly JournalEntry[], text: string): JournalEvent[] {
  return entriesOf(entries, 'aside').some(({ data }) => data.text === text) ? [] : [aside(text)];
}

export async function openingWords(run: Run, source: Source, workspace: Workspace): Promise<JournalEvent[]> {
  const { instruction } = run.spec;
  const { entries } = run.recorder;
  const isInstructed = entriesOf(entries, 'instruction').at(-1)?.data.text === instruction;
  const events: JournalEvent[] = isInstructed ? [] : [{ type: 'instruction', data: { text: instruction } }];
  const lastStep = entries.findLastIndex(isStep);
  if (lastStep < 0) return events;

  const since = entries.slice(lastStep);
  events.push(...unlessSaid(since, NEW_SANDBOX), ...newsOfPushes(entries, source, workspace));
  if (await hasNothingToGoOn(run, since)) events.push(...unlessSaid(since, GO_ON));
  return events;
}

/** An agent that is not told would write files from memory, over what people have changed in them. */
function newsOfPushes(entries: readonly JournalEntry[], { branchSha }: Source, { state }: Workspace): JournalEvent[] {
  // Unpushed work has still to be moved onto the new commits, which comes with words of its own.
  if (state.bytes > 0 || branchSha === null) return [];
  if (entriesOf(entries, 'committed').at(-1)?.data.sha === branchSha) return [];
  const text = `People have changed the branch, which is now at ${branchSha}. Keep their changes: read a file again before you write it.`;
  return unlessSaid(entries, text);
}

/** The agent's last turn is over and dealt with, and a new run has begun with no message for it. */
async function hasNothingToGoOn({ recorder }: Run, [step, ...after]: readonly JournalEntry[]): Promise<boolean> {
  const { entries, runEntries, lease } = recorder;
  if (step?.type !== 'tool_call' || !step.data.conclusion || standingConclusion(entries)) return false;
  return runEntries.length === 0 && entriesOf(after, 'note').length === 0 && (await lease.inbox()).length === 0;
}

/** The repository's own ignore files do not show these, so work that is put there would vanish without a word. */
export function warningOfStrays({ recorder }: Run, paths: readonly string[]): JournalEvent[] {
  const list = clip(paths.map((path) => `- ${path}`).join('\n'), STRAYS_LENGTH);
  const text = `Setup left these behind, and git now ignores them. To deliver a file among them, \`git add --force\` it.\n\n${list}`;
  return unlessSaid(recorder.entries, text);
}
