import { SandboxLost } from '../../../core/ports/sandbox.ts';
import type { RunWrite } from '../../../core/ports/store.ts';
import type { ToolResult } from '../../../core/run/journal.ts';
import type { RunSpec } from '../../../core/run/spec.ts';
import { clip } from '../../../core/text/markdown.ts';
import { isDiskFull } from '../../../support/disk.ts';
import { BROKEN_REPOSITORY } from './git-scripts.ts';
import { GitScriptError } from './sandbox-git.ts';
import { UNDELIVERABLE_EDITS } from './submodule-edits.ts';
import type { LargeFile, Workspace } from './workspace.ts';

const UNDONE = '[Its changes to files were undone: nothing may change until a person approves your plan.]';
const DESTROYED = '[That destroyed the git repository, so the workspace is being put back as it was before.]';

/** A step's result, with what must be saved beside it. */
export interface Taken {
  result: ToolResult;
  write?: RunWrite;
  isDestroyed?: boolean;
}

/** Drops the conclusion: work that cannot be saved cannot be finished either. */
function withProblem({ output }: ToolResult, problem: string): ToolResult {
  return { output: `${output}\n${problem}`, isError: true };
}

function withOmissions(result: ToolResult, omitted: readonly LargeFile[]): ToolResult {
  if (omitted.length === 0) return result;
  const paths = clip(omitted.map(({ path }) => path).join(', '), 1_000);
  const notice = `[These files are too large to be saved or delivered: ${paths}.`;
  return omitted.some(({ isTracked }) => isTracked)
    ? withProblem(result, `${notice} You cannot finish until those that git tracks are smaller, or as they were.]`)
    : { ...result, output: `${result.output}\n${notice} Remove or git-ignore them.]` };
}

function withSubmoduleEdits(result: ToolResult, edited: readonly string[]): ToolResult {
  if (edited.length === 0) return result;
  const notice = `[${UNDELIVERABLE_EDITS.message} ${clip(edited.join(', '), 1_000)}: ${UNDELIVERABLE_EDITS.remedy}]`;
  return { ...result, output: `${result.output}\n${notice}` };
}

/** Checkpoints what a tool call did to the files, and tells the agent of whatever could not be kept. */
export async function takeChanges(
  workspace: Workspace,
  { purpose }: RunSpec,
  { changedOnly, ...result }: ToolResult,
): Promise<Taken> {
  try {
    if (purpose === 'plan') {
      const wasChanged = await workspace.discardChanges();
      return { result: wasChanged && !result.conclusion ? withProblem(result, UNDONE) : result };
    }
    const edited = await workspace.editedSubmodules();
    const write = await workspace.checkpoint(undefined, changedOnly);
    return { result: withSubmoduleEdits(withOmissions(result, workspace.omitted), edited), write };
  } catch (error) {
    if (!(error instanceof GitScriptError)) throw error;
    // The step runs again in a new sandbox, once there is room for one. If it is what fills the disk, the task waits.
    if (isDiskFull(error.message)) throw new SandboxLost('Its disk is full.');
    if (error.exitCode === BROKEN_REPOSITORY) return { result: withProblem(result, DESTROYED), isDestroyed: true };
    const problem = `[Your files cannot be saved or delivered until you remove or git-ignore what causes this: ${error.message}]`;
    return { result: withProblem(result, problem) };
  }
}
