import type { RepositoryFacts } from '../../core/ports/agent.ts';
import type { Sandbox } from '../../core/ports/sandbox.ts';
import { entriesOf, isStep, type JournalEvent } from '../../core/run/journal.ts';
import { matchesAny } from '../../core/run/policy.ts';
import { catchUp, mergeBase } from './catch-up.ts';
import {
  agentNetwork,
  commandsBeforeRun,
  commandsForNewClone,
  runCommand,
  runOrFail,
  setupCommand,
  setupNetwork,
} from './environment.ts';
import type { Run } from './run.ts';
import { clone, GitScriptError } from './sandbox-git.ts';
import type { Source } from './source.ts';
import { Workspace } from './workspace.ts';

const NEW_SANDBOX =
  'You are in a new sandbox. The files of your work are as you left them, but background processes, ignored files and anything outside the workspace are gone.';
const LOST_WORK =
  'Your unpushed changes could not be restored, because the history that they were built on is gone from the repository. Make them again.';
const GO_ON =
  'A person asked you to go on, and added nothing. Read the task again, do what is left, and call `finish`.';

/** What the agent works at, and delivery takes from. */
export interface Bench {
  source: Source;
  repository: RepositoryFacts;
  workspace: Workspace;
}

function aside(text: string): JournalEvent {
  return { type: 'aside', data: { text } };
}

/** Sets the base up with the operator's commands, closes the network, and only then brings in the agent's work. */
export async function prepare(run: Run, source: Source, sandbox: Sandbox): Promise<Workspace> {
  const { spec, recorder, clock } = run;
  const startedAt = clock.now();
  const hosts = await setUpBase(run, source, sandbox);
  sandbox.setNetwork(agentNetwork(run, hosts));

  const workspace = await bringInWork(run, source, sandbox);
  await recorder.record(
    { type: 'prepared', data: { base: source.base, baseSha: source.baseSha, hosts, ms: clock.now() - startedAt } },
    ...(await openingWords(run)),
  );
  await catchUp(run, source, workspace);
  if (spec.purpose === 'resolve') await mergeBase(run, source, workspace);
  await setUpAgain(run, workspace);
  return workspace;
}

async function setUpBase(run: Run, source: Source, sandbox: Sandbox): Promise<string[]> {
  await clone(sandbox, source, run.spec.branch, source.baseSha);
  const commands = commandsForNewClone(run);
  if (commands.length === 0) return [];
  sandbox.setNetwork(setupNetwork(run));
  const hosts = await runOrFail(run, sandbox, commands);
  await (await Workspace.at(sandbox, source, run.spec.branch, source.baseSha)).disown();
  return hosts;
}

async function bringInWork(run: Run, source: Source, sandbox: Sandbox): Promise<Workspace> {
  const { spec, recorder } = run;
  const kept = await recorder.lease.checkpoint();
  if (kept) {
    try {
      const workspace = await Workspace.from(sandbox, source, kept.state, kept.packs);
      await workspace.restore(spec.branch);
      return workspace;
    } catch (error) {
      if (!(error instanceof GitScriptError)) throw error;
      run.log.warn({ output: error.message }, 'The checkpoint could not be restored.');
      await recorder.write({ events: [{ type: 'note', data: { from: 'drover', text: LOST_WORK } }], checkpoint: null });
    }
  }
  const workspace = await Workspace.at(sandbox, source, spec.branch, source.branchSha ?? source.baseSha);
  if (kept || source.branchSha) await workspace.restore();
  return workspace;
}

async function openingWords({ spec, recorder }: Run): Promise<JournalEvent[]> {
  const { entries, lease } = recorder;
  const events: JournalEvent[] = [];
  if (entriesOf(entries, 'instruction').at(-1)?.data.text !== spec.instruction) {
    events.push({ type: 'instruction', data: { text: spec.instruction } });
  }
  const last = entries.findLast((entry) => isStep(entry) || entry.type === 'note' || entry.type === 'aside');
  if (!last || !isStep(last)) return events;
  events.push(aside(NEW_SANDBOX));
  const hasConcluded = last.type === 'tool_call' && last.data.conclusion !== undefined;
  if (hasConcluded && recorder.runEntries.length === 0 && (await lease.inbox()).length === 0) events.push(aside(GO_ON));
  return events;
}

/** The agent's work may have changed what setup builds from. If setup then fails, that is for the agent to mend. */
async function setUpAgain(run: Run, workspace: Workspace): Promise<void> {
  const { setupInputs } = run.spec.repo;
  const changed = run.spec.repo.setup === null ? [] : await workspace.pathsChangedFromBase();
  const setup = changed.some((path) => setupInputs === null || matchesAny(path, setupInputs)) ? setupCommand(run) : [];
  for (const command of setup) {
    const { ok, output } = await runCommand(workspace.sandbox, command);
    if (!ok) await run.recorder.record(aside(`The setup command fails on the files as they are now:\n\n${output}`));
  }
  const hooks = commandsBeforeRun(run);
  await runOrFail(run, workspace.sandbox, hooks);
  if (setup.length + hooks.length > 0) await workspace.disown();
}
