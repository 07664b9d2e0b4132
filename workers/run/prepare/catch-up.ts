/** Brings what others have pushed into the workspace, and tells the agent. Both are safe to repeat. */

import type { JournalEvent } from '../../../core/run/journal.ts';
import type { Run } from '../run.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { aside } from './briefing.ts';
import type { Source } from './source.ts';

function askToResolve(situation: string, conflicts: readonly string[]): JournalEvent {
  const files = conflicts.map((path) => `- ${path}`).join('\n');
  const text = `${situation} These files conflict:\n\n${files}\n\nResolve each so that both sides' intent survives, leave no conflict markers, and call \`finish\`. You need not commit.`;
  return { type: 'note', data: { from: 'drover', text } };
}

/** Puts the work on top of the remote branch's head or, for work that missed a merge, on top of the base. */
export async function catchUp({ spec, recorder }: Run, source: Source, workspace: Workspace): Promise<void> {
  const { start, branch } = workspace.state;
  const target = source.branchSha ?? (branch === spec.branch ? start : source.baseSha);
  if (target === start && branch === spec.branch) return;

  const { conflicts, write } = await workspace.moveOnto(target, spec.branch);
  const situation = `${source.branchSha ? 'The remote branch has new commits' : 'The pull request was merged'}, so your unpushed changes now sit, uncommitted, on top of ${target}.`;
  const event: JournalEvent = conflicts.length > 0 ? askToResolve(situation, conflicts) : aside(situation);
  await recorder.write({ ...write, events: [event] });
}

export async function mergeBase({ recorder }: Run, source: Source, workspace: Workspace): Promise<void> {
  if (await workspace.holdsBase()) return;
  const { conflicts, write } = await workspace.mergeBase();
  const situation = `Drover has started a merge of origin/${source.base} into your branch.`;
  const clean = `${situation} No file conflicts. Make sure that the result works, and call \`finish\`.`;
  const event: JournalEvent =
    conflicts.length > 0 ? askToResolve(situation, conflicts) : { type: 'note', data: { from: 'drover', text: clean } };
  await recorder.write({ ...write, events: [event] });
}
