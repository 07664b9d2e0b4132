import type { CommandResult, Output, Sandbox } from '../../core/ports/sandbox.ts';
import { count, duration } from '../../core/text/format.ts';
import { printable } from '../../support/terminal.ts';

/** Images need only have `sh`. A strict script also fails when any part of a pipe does, if the shell can tell. */
const LAUNCHERS = {
  plain: 'command -v bash >/dev/null && exec bash -c "$1"; exec sh -c "$1"',
  strict:
    'for shell in bash sh; do "$shell" -o pipefail -c : 2>/dev/null && exec "$shell" -eo pipefail -c "$1"; done; exec sh -ec "$1"',
};

export interface ShellResult {
  ok: boolean;
  /** What it printed, and then why it failed, if it did. */
  output: string;
}

export function textOf({ bytes, omitted }: Output): string {
  const decode = (part: Uint8Array) => new TextDecoder().decode(part);
  if (omitted === 0) return decode(bytes);
  const half = Math.floor(bytes.length / 2);
  return `${decode(bytes.subarray(0, half))}\n[… ${count(omitted)} bytes left out …]\n${decode(bytes.subarray(half))}`;
}

function whyItFailed(result: CommandResult, timeoutMs: number): string | null {
  if (result.timedOut) return `[Stopped at its time limit of ${duration(timeoutMs)}.]`;
  if (result.outOfMemory)
    return `[Exit status ${result.exitCode}. A process was killed for passing the sandbox's memory limit.]`;
  return result.exitCode === 0 ? null : `[Exit status ${result.exitCode}.]`;
}

export function shellArgv(script: string, mode: keyof typeof LAUNCHERS): string[] {
  return ['sh', '-c', LAUNCHERS[mode], 'sh', script];
}

export async function runShell(
  sandbox: Sandbox,
  script: string,
  options: { mode: keyof typeof LAUNCHERS; timeoutMs: number; maxOutputBytes: number },
): Promise<ShellResult & { timedOut: boolean }> {
  const { mode, ...limits } = options;
  const result = await sandbox.exec({
    argv: shellArgv(script, mode),
    mergeOutput: true,
    ...limits,
  });
  const lines = [printable(textOf(result.stdout)).trimEnd(), whyItFailed(result, limits.timeoutMs)];
  const { exitCode, timedOut } = result;
  return { ok: exitCode === 0 && !timedOut, timedOut, output: lines.filter(Boolean).join('\n') };
}
