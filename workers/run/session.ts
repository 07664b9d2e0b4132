import type { AgentSession, Halt, MeteredCall, Permit } from '../../core/ports/agent.ts';
import type { Model, ModelRequest, ToolCall } from '../../core/ports/model.ts';
import { entriesOf, isStep, msSpentOn, type ToolResult } from '../../core/run/journal.ts';
import { failed } from '../../core/run/outcome.ts';
import type { Action } from '../../core/run/permissions.ts';
import { modelOf } from '../../core/run/spec.ts';
import { estimateTokens } from '../../core/run/tokens.ts';
import type { SecretRef } from '../../core/settings.ts';
import { plural } from '../../core/text/format.ts';
import { meteredCall } from './metered-call.ts';
import { despiteOutages } from './outages.ts';
import { approvedAction, permit } from './permits.ts';
import type { Bench } from './prepare.ts';
import { failingAs, type Run } from './run.ts';
import { ToolSteps } from './tool-steps.ts';

/** The longest wait that a timer can hold. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export class Session implements AgentSession {
  readonly spec;
  readonly repository;
  readonly sandbox;
  readonly signal;
  readonly entries;
  readonly runEntries;
  readonly approvedAction;
  private readonly run: Run;
  private readonly tools: ToolSteps;
  private readonly chosenModel: Model;

  constructor(run: Run, bench: Bench, model: Model) {
    this.run = run;
    this.tools = new ToolSteps(run, bench.workspace);
    this.chosenModel = model;
    this.spec = run.spec;
    this.repository = bench.repository;
    this.sandbox = bench.workspace.sandbox;
    this.signal = run.signal;
    this.entries = run.recorder.entries;
    this.runEntries = run.recorder.runEntries;
    this.approvedAction = approvedAction(run);
  }

  /** Only recorded steps count, so setup, checks, outages and crashes use none of the time. */
  msLeft(): number {
    return Math.min(Math.ceil(this.spec.limits.runMinutes * 60_000 - msSpentOn(this.runEntries)), LONGEST_TIMER_MS);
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

  kept(name: string): Promise<Uint8Array | null> {
    return this.run.recorder.lease.file(name);
  }

  async keep(name: string, bytes: Uint8Array): Promise<void> {
    await this.run.recorder.write({ file: { name, bytes } });
  }

  secret(ref: SecretRef): Promise<string> {
    return failingAs('bad_settings', async () => this.run.secrets.require(ref));
  }

  remind(text: string): Promise<void> {
    return this.run.recorder.record({ type: 'aside', data: { text } });
  }

  model(key: string): Promise<Model> {
    return failingAs('model_failed', () => this.run.model(modelOf(this.spec, key)));
  }

  async callModel(request: () => Pick<ModelRequest, 'system' | 'messages' | 'tools'>): Promise<Halt | null> {
    const attempt = async () => {
      await this.takeNotes();
      const [model, prompt] = [this.chosenModel, request()];
      const lastInput = entriesOf(this.entries, 'model_call').at(-1)?.data.usage.inputTokens ?? 0;
      return this.meter({
        model,
        inputTokens: Math.max(estimateTokens(prompt), lastInput),
        perform: (maxOutputTokens, signal) =>
          model.complete({ ...prompt, maxOutputTokens, cacheKey: this.spec.taskId }, signal),
      });
    };
    return (await this.haltBeforeStep()) ?? failingAs('model_failed', () => despiteOutages(this.run, attempt));
  }

  async meter(call: MeteredCall): Promise<Halt | null> {
    const halt = await this.haltBeforeStep();
    if (halt) return halt;
    const { clock, signal } = this.run;
    const [msLeft, startedAt] = [this.msLeft(), clock.awake()];
    const timeUp = AbortSignal.timeout(msLeft);
    try {
      const need = await meteredCall(this.run, call, AbortSignal.any([signal, timeUp]));
      return need && { kind: 'over_budget', need };
    } catch (error) {
      if (!timeUp.aborted || signal.aborted) throw error;
      // Timers run on while a machine sleeps, and that time is not the run's.
      return clock.awake() - startedAt < msLeft / 2 ? this.meter(call) : this.outOfTime();
    }
  }

  despiteOutages<Result>(work: () => Promise<Result>): Promise<Result> {
    return despiteOutages(this.run, work);
  }

  permit(action: Action): Promise<Permit> {
    return permit(this.run, action);
  }

  async callTool(call: ToolCall, readOnly: boolean, use: () => Promise<ToolResult>): Promise<Halt | null> {
    const halt = await this.haltBeforeStep();
    if (!halt) await this.tools.perform(call, readOnly, use);
    return halt;
  }

  recordTool(call: ToolCall, readOnly: boolean, result: ToolResult, ms: number): Promise<ToolResult> {
    return this.tools.record(call, readOnly, result, ms);
  }

  reachOut(host: string): Promise<void> {
    return this.tools.reachOut(host);
  }

  watchConnections(): () => void {
    return this.tools.watchConnections();
  }

  async haltBeforeStep(): Promise<Halt | null> {
    await this.run.mayGoOn();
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
