import { Refusal } from '../../core/errors.ts';
import type { Log } from '../../core/ports/log.ts';
import { SandboxLost } from '../../core/ports/sandbox.ts';
import type { RunLease } from '../../core/ports/store.ts';
import { NO_SPEND } from '../../core/run/budget.ts';
import type { JournalEntry } from '../../core/run/journal.ts';
import type { RunSpec } from '../../core/run/spec.ts';
import { Recorder } from './recorder.ts';
import { type Equipment, type Run, RunFailure } from './run.ts';

/** A run with no queue and no store, which a command takes through its stages. */
export class UnstoredRun {
  readonly journal: JournalEntry[] = [];
  readonly #equipment: Equipment;
  readonly #spec: RunSpec;
  readonly #log: Log;

  constructor(equipment: Equipment, spec: RunSpec, log: Log) {
    this.#equipment = equipment;
    this.#spec = spec;
    this.#log = log;
  }

  /** Throws a `Refusal` when the work fails, and does not wait out an outage. */
  async stage<Result>(signal: AbortSignal, work: (run: Run) => Promise<Result>): Promise<Result> {
    const [equipment, spec, log] = [this.#equipment, this.#spec, this.#log];
    const outage = new AbortController();
    const over = new AbortController();
    const recorder = new Recorder({
      lease: leaseInMemory(spec, this.journal, outage),
      earlierEntries: [],
      runEntries: this.journal,
      redact: equipment.redact,
      trace: undefined,
      onNews: async () => {},
    });
    const signals = { signal: AbortSignal.any([signal, over.signal]), stopping: outage.signal };
    try {
      return await work({ ...equipment, ...signals, spec, recorder, log, mayGoOn: async () => {} });
    } catch (error) {
      throw asRefusal(error);
    } finally {
      over.abort();
    }
  }
}

/** Aborts `outage` when the run reports one, which is what ends its wait. */
function leaseInMemory(spec: RunSpec, journal: JournalEntry[], outage: AbortController): RunLease {
  return {
    spec,
    attempts: 1,
    async write({ events = [], progress }) {
      const fix = "Check its address and this machine's network or proxy. If it is down, try again later.";
      if (progress?.outage) outage.abort(new Refusal(progress.outage.message, fix));
      const entries = events.map((event, index) => ({ ...event, seq: journal.length + index + 1, at: Date.now() }));
      journal.push(...entries);
      return { entries, spent: { issue: NO_SPEND, day: NO_SPEND } };
    },
    inbox: async () => [],
    checkpoint: async () => null,
    file: async () => null,
    bytesKeptByOthers: async () => 0,
    isHeld: async () => true,
    handOver: async () => {},
  };
}

function asRefusal(error: unknown): unknown {
  if (error instanceof SandboxLost) {
    return new Refusal(`The sandbox was lost. ${error.message}`, 'Look at the Docker engine, and at `sandbox.memory`.');
  }
  if (!(error instanceof RunFailure)) return error;
  const { message, fix, output } = error.failure;
  return new Refusal(message, fix, { output: output ?? undefined });
}
