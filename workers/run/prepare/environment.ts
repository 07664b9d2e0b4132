/** Sandboxes, and the operator's own commands in them. */

import type { Sandbox } from '../../../core/ports/sandbox.ts';
import type { CacheableSandbox, SandboxRequest } from '../../../core/ports/sandboxes.ts';
import type { FailureCode } from '../../../core/run/outcome.ts';
import { withSecrets } from '../../sandbox/environment.ts';
import { runShell, type ShellResult } from '../../sandbox/shell.ts';
import { type NetworkUser, takeNetworkUse } from '../network.ts';
import { despiteOutages } from '../outages.ts';
import { failingAs, type Run, RunFailure } from '../run.ts';
import type { Source } from './source.ts';

const SETUP_TIMEOUT_MS = 30 * 60_000;
const OUTPUT_BYTES = 16_000;

export interface OperatorCommand {
  /** Its key in the workflow. */
  key: string;
  script: string;
  timeoutMs: number;
}

/** Makes a call that may pull or build images. An outage is waited out, and a refusal ends the run. */
export function askSandboxes<Result>(
  run: Run,
  context: Source,
  ask: (request: SandboxRequest) => Promise<Result>,
): Promise<Result> {
  const { spec, secrets, log, signal } = run;
  const call = () => {
    const { env: variables, ...settings } = spec.sandbox;
    const env = withSecrets(variables, secrets);
    return ask({ settings, env, context, runId: spec.id, signal, onProgress: (line) => log.info({}, line) });
  };
  return failingAs('sandbox_failed', () => despiteOutages(run, call));
}

export async function withSandbox<Result>(
  run: Run,
  source: Source,
  extras: Pick<SandboxRequest, 'program' | 'snapshot'>,
  use: (sandbox: CacheableSandbox) => Promise<Result>,
): Promise<Result> {
  const sandbox = await askSandboxes(run, source, (request) => run.sandboxes.open({ ...request, ...extras }));
  try {
    return await use(sandbox);
  } finally {
    await sandbox.close();
  }
}

function hook({ spec }: Run, key: string, script: string | null): OperatorCommand[] {
  return script === null ? [] : [{ key: `hooks.${key}`, script, timeoutMs: spec.hooks.timeoutMs }];
}

export function setupCommand({ spec }: Run): OperatorCommand[] {
  return spec.repo.setup === null ? [] : [{ key: 'setup', script: spec.repo.setup, timeoutMs: SETUP_TIMEOUT_MS }];
}

/** Unlike setup, these are never cached. They run in the agent's sandbox and in the one for the checks. */
export function commandsAfterCreate(run: Run): OperatorCommand[] {
  return hook(run, 'after_create', run.spec.hooks.afterCreate);
}

export function commandsBeforeRun(run: Run): OperatorCommand[] {
  return hook(run, 'before_run', run.spec.hooks.beforeRun);
}

/** Also returns the hosts that the command reached. They count as reached `by` whoever's network it ran with. */
export async function runCommand(
  { recorder }: Run,
  sandbox: Sandbox,
  { script, timeoutMs }: OperatorCommand,
  by: NetworkUser,
): Promise<ShellResult & { hosts: string[] }> {
  const { ok, output } = await runShell(sandbox, script, { mode: 'strict', timeoutMs, maxOutputBytes: OUTPUT_BYTES });
  const { reached, events, refusal } = takeNetworkUse(sandbox, by);
  if (events.length > 0) await recorder.record(...events);
  if (refusal) await recorder.report();
  return { ok, output: output + refusal, hosts: reached };
}

/** Runs commands that the run cannot do without, and returns the hosts that they reached. */
export async function runOrFail(
  run: Run,
  sandbox: Sandbox,
  commands: readonly OperatorCommand[],
  by: NetworkUser,
): Promise<string[]> {
  const hosts: string[] = [];
  for (const command of commands) {
    run.log.info({}, `Running ${command.key}.`);
    const result = await runCommand(run, sandbox, command, by);
    hosts.push(...result.hosts);
    if (result.ok) continue;
    const code: FailureCode = command.key === 'setup' ? 'setup_failed' : 'hook_failed';
    const fix = `Correct \`${command.key}\` in the workflow, or what it depends on.`;
    throw new RunFailure({ code, message: `The \`${command.key}\` command failed.`, fix, output: result.output });
  }
  return [...new Set(hosts)];
}

/** These run after a failure too. Nothing that they do may change how the run ends. */
export async function runClosingHooks(run: Run, sandbox: Sandbox): Promise<void> {
  const { afterRun, beforeRemove } = run.spec.hooks;
  for (const command of [...hook(run, 'after_run', afterRun), ...hook(run, 'before_remove', beforeRemove)]) {
    const result = await runCommand(run, sandbox, command, 'agent').catch((error) => ({
      ok: false,
      output: String(error),
    }));
    if (!result.ok) run.log.warn({ output: result.output }, `${command.key} failed.`);
  }
}
