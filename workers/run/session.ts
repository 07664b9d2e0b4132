import type { AgentSession, Halt } from '../../core/ports/agent.ts';
import type { Model, ModelRequest, ToolCall } from '../../core/ports/model.ts';
import { SandboxLost } from '../../core/ports/sandbox.ts';
import type { RunWrite } from '../../core/ports/store.ts';
import { isStep, type ToolResult } from '../../core/run/journal.ts';
import { failed } from '../../core/run/outcome.ts';
import { plural } from '../../core/text/format.ts';
import { BROKEN_REPOSITORY } from './git-scripts.ts';
import { meteredCall } from './metered-call.ts';
import { despiteOutages } from './outages.ts';
import type { Bench } from './prepare.ts';
import { failingAs, type Run } from './run.ts';
import { GitScriptError } from './sandbox-git.ts';

/** The longest wait that a timer can hold. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const UNDONE = '[Its changes to files were undone: nothing may change until a person approves your plan.]';
const DESTROYED = '[That destroyed the git repository, so the workspace is being put back as it was before.]';

/** A step's result, with what must be saved beside it. */
interface Taken {
  result: ToolResult;
  write?: RunWrite;
  isDestroyed?: boolean;
}

function withProblem({ output }: ToolResult, problem: string): ToolResult {
  return { output: `${output}\n${problem}`, isError: true };
}

const LOGGED_LENGTH = 160;

/** The tool, and the argument that says most about the call. */
function describeCall({ name, arguments: json }: ToolCall): string {
  const text = /"(?:command|path|question|summary)"\s*:\s*"((?:[^"\\]|\\.)*)"/.exec(json)?.[1] ?? '';
  return `${name} ${text.replaceAll('\\n', ' ').replace(/\\(.)/g, '$1')}`.trim();
}

export class Session implements AgentSession {
  readonly spec;
  readonly repository;
  readonly sandbox;
  readonly entries;
  readonly runEntries;
  private readonly run: Run;
  private readonly bench: Bench;
  private readonly model: Model;

  constructor(run: Run, bench: Bench, model: Model) {
    this.run = run;
    this.bench = bench;
    this.model = model;
    this.spec = run.spec;
    this.repository = bench.repository;
    this.sandbox = bench.workspace.sandbox;
    this.entries = run.recorder.entries;
    this.runEntries = run.recorder.runEntries;
  }

  /** Only recorded steps count, so setup, checks, outages and crashes use none of the time. */
  msLeft(): number {
    const used = this.runEntries.reduce(
      (sum, entry) => sum + (entry.type === 'model_call' || entry.type === 'tool_call' ? entry.data.ms : 0),
      0,
    );
    return Math.min(Math.ceil(this.spec.limits.runMinutes * 60_000 - used), LONGEST_TIMER_MS);
  }

  async takeNotes(): Promise<void> {
    const { recorder, log } = this.run;
    const notes = await recorder.lease.inbox();
    if (notes.length === 0) return;
    await recorder.write({ events: notes.map((data) => ({ type: 'note', data })), notesTaken: notes.length });
    log.info({}, `The agent read ${plural(notes.length, 'message')}.`);
  }

  async hasNotes(): Promise<boolean> {
    return (await this.run.recorder.lease.inbox()).length > 0;
  }

  remind(text: string): Promise<void> {
    return this.run.recorder.record({ type: 'aside', data: { text } });
  }

  async callModel(request: () => Pick<ModelRequest, 'system' | 'messages' | 'tools'>): Promise<Halt | null> {
    const attempt = async (): Promise<Halt | null> => {
      await this.takeNotes();
      const timeUp = AbortSignal.timeout(this.msLeft());
      try {
        const need = await meteredCall(this.run, this.model, request(), AbortSignal.any([this.run.signal, timeUp]));
        return need && { kind: 'over_budget', need };
      } catch (error) {
        if (timeUp.aborted) return this.outOfTime();
        throw error;
      }
    };
    return this.haltBeforeStep() ?? failingAs('model_failed', () => despiteOutages(this.run, attempt));
  }

  async callTool(call: ToolCall, readOnly: boolean, use: () => Promise<ToolResult>): Promise<Halt | null> {
    const { recorder, clock, log } = this.run;
    const halt = this.haltBeforeStep();
    if (halt) return halt;

    const startedAt = clock.now();
    const used = await use();
    const { result, write, isDestroyed }: Taken = readOnly ? { result: used } : await this.takeChanges(used);
    const data = { ...result, callId: call.id, name: call.name, ms: clock.now() - startedAt };
    await recorder.write({ ...write, events: [{ type: 'tool_call', data }] });
    const action = this.run.redact(describeCall(call)).slice(0, LOGGED_LENGTH);
    log.info({}, `${this.model.name}: ${action}${result.isError ? ' (failed)' : ''}`);
    if (isDestroyed) throw new SandboxLost('The agent destroyed the git repository.');
    if (result.plan) await recorder.report();
    return null;
  }

  /** Work that cannot be saved also cannot be finished: `withProblem` drops the conclusion. */
  private async takeChanges(result: ToolResult): Promise<Taken> {
    const { workspace } = this.bench;
    try {
      if (this.spec.purpose !== 'plan') return { result, write: await workspace.checkpoint() };
      const wasChanged = await workspace.discardChanges();
      return { result: wasChanged && !result.conclusion ? withProblem(result, UNDONE) : result };
    } catch (error) {
      if (!(error instanceof GitScriptError)) throw error;
      if (error.exitCode === BROKEN_REPOSITORY) return { result: withProblem(result, DESTROYED), isDestroyed: true };
      const problem = `[Your files cannot be saved or delivered until you remove or git-ignore what causes this: ${error.message}]`;
      return { result: withProblem(result, problem) };
    }
  }

  private haltBeforeStep(): Halt | null {
    this.run.stopping.throwIfAborted();
    const { runSteps } = this.spec.limits;
    if (this.runEntries.filter(isStep).length >= runSteps) {
      const message = `The run reached its limit of ${plural(runSteps, 'step')} (\`budget.run_steps\`).`;
      return failed('step_limit', message, 'The work is kept.');
    }
    return this.msLeft() > 0 ? null : this.outOfTime();
  }

  private outOfTime(): Halt {
    const message = `The run reached its limit of ${plural(this.spec.limits.runMinutes, 'minute')} (\`budget.run_minutes\`).`;
    return failed('time_limit', message, 'The work is kept.');
  }
}
