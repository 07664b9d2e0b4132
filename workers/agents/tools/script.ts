import type { Sandbox } from '../../../core/ports/sandbox.ts';
import { textOf } from '../../sandbox/shell.ts';

const TIMEOUT_MS = 60_000;

export interface ScriptResult {
  exitCode: number;
  stdout: string;
  /** Why it failed, if it did. */
  stderr: string;
  /** It printed more than `maxBytes`, so `stdout` is only the start. */
  isCut: boolean;
}

/** Runs a script of Drover's own. What the model wrote goes in `args`, and so is never read as shell. */
export async function runScript(
  sandbox: Sandbox,
  script: string,
  args: readonly string[],
  maxBytes = 100_000,
): Promise<ScriptResult> {
  const argv = ['sh', '-c', script, 'sh', ...args];
  const result = await sandbox.exec({ argv, timeoutMs: TIMEOUT_MS, maxOutputBytes: 2 * maxBytes });
  const { bytes } = result.stdout;
  return {
    exitCode: result.exitCode,
    stdout: new TextDecoder().decode(bytes.subarray(0, maxBytes)),
    stderr: result.timedOut ? 'It took too long.' : textOf(result.stderr).trim().slice(0, 2_000),
    isCut: bytes.length > maxBytes,
  };
}
