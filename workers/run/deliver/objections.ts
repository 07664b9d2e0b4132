/** The reasons for which finished work goes back to the agent. */

import { Refusal } from '../../../core/errors.ts';
import { SUBMODULE_MODE } from '../../../core/ports/git.ts';
import type { EntryOf } from '../../../core/run/journal.ts';
import { clip, codeBlock } from '../../../core/text/markdown.ts';
import { despiteOutages } from '../outages.ts';
import { fetchParts } from '../prepare/parts.ts';
import type { Bench } from '../prepare/prepare.ts';
import type { Run } from '../run.ts';
import { UNDELIVERABLE_EDITS } from '../workspace/submodule-edits.ts';
import type { Candidate } from './candidate.ts';
import type { CheckRecord } from './verify.ts';

export type Objection = EntryOf<'rejected'>['data'];

const DETAIL_LENGTH = 8_000;

export function objection(message: string, details: string, remedy: string): Objection {
  const detail = clip(details, DETAIL_LENGTH);
  return {
    text: `${message}\n\n${detail}\n\n${remedy} Then call \`finish\` again.`,
    failure: {
      code: 'work_rejected',
      message,
      fix: 'Tell the agent how to avoid that, or change the rule.',
      output: detail,
    },
  };
}

/** What git itself can show to be wrong, whatever the agent claims. */
export async function objectionToCommit(run: Run, bench: Bench, candidate: Candidate) {
  const { mirror, base, baseSha } = bench.source;
  const { tree, parents, changes } = candidate;
  if (run.spec.purpose === 'resolve' && (await mirror.mergeBase(baseSha, parents)) !== baseSha) {
    const remedy = `Run \`git merge origin/${base}\` and resolve its conflicts.`;
    return objection(`The base branch, ${base}, is not merged in.`, `The branch lacks ${baseSha}.`, remedy);
  }
  const hasMerged = parents.length > 1 || bench.workspace.state.conflicted;
  const conflicts = hasMerged ? await mirror.leftoverConflicts(tree, parents) : [];
  if (conflicts.length > 0) {
    return objection('Some files still hold conflict markers.', conflicts.join('\n'), 'Resolve the conflicts.');
  }
  const modules = (await mirror.submodules(tree)).map(({ path }) => path);
  const nested = changes.filter(({ path, content }) => content?.mode === SUBMODULE_MODE && !modules.includes(path));
  if (nested.length === 0) return null;
  const message = 'Some folders are git repositories of their own, so their files would not be pushed.';
  return objection(message, nested.map(({ path }) => path).join('\n'), 'Remove them, or the .git inside them.');
}

/** Whoever clones the commit must get the submodules and LFS files that the agent had. */
export async function objectionToParts(run: Run, { source, workspace }: Bench, { tree, parents }: Candidate) {
  const edited = await workspace.editedSubmodules();
  if (edited.length > 0) return objection(UNDELIVERABLE_EDITS.message, edited.join('\n'), UNDELIVERABLE_EDITS.remedy);
  try {
    await despiteOutages(run, () => fetchParts(source, tree, { parent: parents[0], signal: run.signal }));
    return null;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const remedy =
      'Undo that. A submodule can only be moved to a commit that its remote has. If the task needs more, `ask`.';
    return objection('The work refers to something that cannot be fetched.', error.message, remedy);
  }
}

export function objectionToChecks(failures: readonly CheckRecord[]): Objection {
  const outputs = failures.map(({ command, output }) => `$ ${command}\n${output}`);
  return {
    text: [
      'Drover ran the checks on your work in a clean sandbox, which has none of your ignored files or processes. They failed:',
      ...outputs.map((output) => codeBlock(output)),
      'Fix the cause without weakening the checks, then call `finish` again.',
    ].join('\n\n'),
    failure: {
      code: 'checks_failed',
      message: 'The checks still fail after the agent has tried to repair them, so nothing was pushed.',
      fix: 'The work is kept.',
      output: outputs.join('\n\n'),
    },
  };
}
