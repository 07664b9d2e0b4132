import type { RepositoryFacts } from '../../../core/ports/agent.ts';
import type { Sandbox } from '../../../core/ports/sandbox.ts';
import { entriesOf, type JournalEvent } from '../../../core/run/journal.ts';
import { agentNetwork } from '../network.ts';
import type { Run } from '../run.ts';
import { Workspace } from '../workspace/workspace.ts';
import { type Base, withBase } from './base.ts';
import { aside, LOST_WORK, openingWords, warningOfStrays } from './briefing.ts';
import { catchUp, mergeBase } from './catch-up.ts';
import { commandsAfterCreate, commandsBeforeRun, runCommand, runOrFail, setupCommand } from './environment.ts';
import { setupInputs } from './environment-cache.ts';
import type { Source } from './source.ts';

/** What the agent works at, and delivery takes from. */
export interface Bench {
  source: Source;
  repository: RepositoryFacts;
  workspace: Workspace;
}

/** Closes the network of a sandbox in which the base is set up, and only then brings in the agent's work. */
export async function prepare(run: Run, source: Source, sandbox: Sandbox, base: Base): Promise<Workspace> {
  const { spec, recorder, clock } = run;
  const { hosts, strays, startedAt } = base;
  sandbox.setNetwork(agentNetwork(run, hosts));

  const workspace = await bringInWork(run, source, sandbox);
  await recorder.record(
    prepared(source, hosts, clock.now() - startedAt),
    ...(await openingWords(run, source, workspace)),
  );
  await catchUp(run, source, workspace);
  if (spec.purpose === 'resolve') await mergeBase(run, source, workspace);
  strays.push(...(await setUpAgain(run, workspace)));
  if (strays.length > 0) await recorder.record(...warningOfStrays(run, strays));
  return workspace;
}

/** The checks may reach what setup reached on the base. A conversation that was lost does not say what that is. */
export async function learnSetupHosts(run: Run, source: Source): Promise<void> {
  const { recorder, clock } = run;
  const commands = [...setupCommand(run), ...commandsAfterCreate(run)];
  if (commands.length === 0 || entriesOf(recorder.entries, 'prepared').length > 0) return;
  const { hosts, startedAt } = await withBase(run, source, undefined, (_sandbox, base) => base);
  await recorder.record(prepared(source, hosts, clock.now() - startedAt));
}

function prepared({ base, baseSha }: Source, hosts: string[], ms: number): JournalEvent {
  return { type: 'prepared', data: { base, baseSha, hosts, ms } };
}

/** Kept work is given up only if it can never be restored. Any other failure ends the run and leaves it kept. */
async function bringInWork({ spec, recorder }: Run, source: Source, sandbox: Sandbox): Promise<Workspace> {
  const kept = await recorder.lease.checkpoint();
  const restored = kept && (await Workspace.from(sandbox, source, kept.state, kept.packs));
  if (kept && !restored) await recorder.write({ events: [LOST_WORK], checkpoint: null });
  const workspace = restored ?? (await Workspace.at(sandbox, source, spec.branch, source.branchSha ?? source.baseSha));
  workspace.shareRoom(await recorder.lease.bytesKeptByOthers());
  if (restored || source.branchSha) await workspace.restore(spec.branch);
  return workspace;
}

/**
 * The agent's work may have changed what setup builds from. If setup then fails, that is for the agent to mend.
 * Returns the paths that the commands left behind.
 */
async function setUpAgain(run: Run, workspace: Workspace): Promise<string[]> {
  const changed = run.spec.repo.setup === null ? [] : await workspace.pathsChangedFromBase();
  const setup = changed.some(setupInputs(run)) ? setupCommand(run) : [];
  for (const command of setup) {
    const { ok, output } = await runCommand(run, workspace.sandbox, command, 'agent');
    if (!ok) await run.recorder.record(aside(`The setup command fails on the files as they are now:\n\n${output}`));
  }
  const hooks = commandsBeforeRun(run);
  await runOrFail(run, workspace.sandbox, hooks, 'agent');
  return setup.length + hooks.length > 0 ? workspace.disown() : [];
}
