import type { Halt } from '../../../core/ports/agent.ts';
import type { ProcessExit, Sandbox, SandboxProcess } from '../../../core/ports/sandbox.ts';
import { failed } from '../../../core/run/outcome.ts';
import type { AgentSettings } from '../../../core/settings.ts';
import { clip } from '../../../core/text/markdown.ts';
import { printable } from '../../../support/terminal.ts';
import { AgentError, type ProgramEnded } from './adapter.ts';

/** How long a program has to put its memory in order and leave, once its input has ended. */
const LEAVING_MS = 3_000;
const OUTPUT_LENGTH = 4_000;
const NOT_RUNNABLE = [126, 127];

/** The agent's process, for one turn. */
export class Program {
  readonly #sandbox: Sandbox;
  readonly #settings: AgentSettings;
  #started: Promise<SandboxProcess> | null = null;
  #isStopped = false;
  #output = '';

  constructor(sandbox: Sandbox, settings: AgentSettings) {
    this.#sandbox = sandbox;
    this.#settings = settings;
  }

  async start(pinned: string | null, env: Record<string, string>): Promise<SandboxProcess> {
    const command = this.#settings.command ?? pinned;
    if (command === null || this.#isStopped) throw new Error('There is no agent to start.');
    this.#started = this.#sandbox.spawn({ argv: ['sh', '-c', command], env });
    return this.#started;
  }

  printed(output: string): void {
    this.#output = (this.#output + output).slice(-OUTPUT_LENGTH);
  }

  /** Null if it was never started. Safe to repeat. */
  async stop(): Promise<ProcessExit | null> {
    this.#isStopped = true;
    const running = await this.#started;
    if (!running) return null;
    running.stdin.end();
    const timer = setTimeout(() => running.kill(), LEAVING_MS);
    return running.exited.finally(() => {
      clearTimeout(timer);
      running.stdout.destroy();
    });
  }

  lastOutput(exit: ProcessExit | null): string | null {
    return printable(`${this.#output.trimEnd()}\n${exit?.stderr.slice(-OUTPUT_LENGTH) ?? ''}`).trim() || null;
  }

  /** What people are told of an error, once the program has been stopped. */
  failure(error: AgentError | ProgramEnded, exit: ProcessExit | null): Halt {
    const { kind, command } = this.#settings;
    const output = this.lastOutput(exit);
    const fail = (what: string, fix: string) => failed('agent_failed', `The ${kind} agent ${what}.`, fix, output);
    if (exit?.outOfMemory) return fail("passed the sandbox's memory limit", 'Raise `sandbox.memory`.');
    if (error instanceof AgentError)
      return fail(clip(printable(error.message), 1_000).replace(/\.$/, ''), 'The work is kept.');
    if (!NOT_RUNNABLE.includes(exit?.exitCode ?? 0))
      return fail(`ended in the middle of its work, with exit status ${exit?.exitCode}`, 'The work is kept.');
    const fix = command
      ? "Correct `agent.command`, or add its program to the sandbox's image."
      : 'Use an image that is built on glibc, or install the agent in the image and set `agent.command`.';
    return fail('could not be started', fix);
  }
}
