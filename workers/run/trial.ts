import { randomUUID } from 'node:crypto';
import { Refusal } from '../../core/errors.ts';
import type { Log } from '../../core/ports/log.ts';
import { type Sandbox, SandboxLost } from '../../core/ports/sandbox.ts';
import type { RunLease } from '../../core/ports/store.ts';
import type { Trial } from '../../core/ports/trial.ts';
import { entriesOf, type JournalEntry } from '../../core/run/journal.ts';
import type { RunSpec } from '../../core/run/spec.ts';
import type { RepoSettings, Settings } from '../../core/settings.ts';
import { countTools } from '../agents/tools/mcp/count-tools.ts';
import { withBase } from './base.ts';
import { withSandbox } from './environment.ts';
import { prepare } from './prepare.ts';
import { Recorder } from './recorder.ts';
import { type Equipment, type Run, RunFailure } from './run.ts';
import { fetchSource, type Source } from './source.ts';
import { verify } from './verify.ts';

const NOTHING = { tokens: 0, usd: 0 };

/** It takes the steps of `carryOut`, so it also leaves the cached environment that runs start from. */
export function openTrial(equipment: Equipment, settings: Settings, repo: RepoSettings, log: Log): Trial {
  const spec = specOf(settings, repo);
  const journal: JournalEntry[] = [];
  let fetched: Source | undefined;

  async function stage<Result>(signal: AbortSignal, work: (run: Run, source: Source) => Promise<Result>) {
    const outage = new AbortController();
    const over = new AbortController();
    const recorder = new Recorder({
      lease: leaseInMemory(spec, journal, outage),
      earlierEntries: [],
      runEntries: journal,
      redact: equipment.redact,
      trace: undefined,
      onNews: async () => {},
    });
    const signals = { signal: AbortSignal.any([signal, over.signal]), stopping: outage.signal };
    const run = { ...equipment, ...signals, spec, recorder, log, mayGoOn: async () => {} };
    try {
      fetched ??= await fetchSource(run);
      return await work(run, fetched);
    } catch (error) {
      throw asRefusal(error);
    } finally {
      over.abort();
    }
  }

  return {
    fetch: (signal) => stage(signal, async (_, source) => source),
    openSandbox: (signal) => stage(signal, (run, source) => withSandbox(run, source, {}, async () => {})),
    setUp: (signal) =>
      stage(signal, (run, source) =>
        withBase(run, source, undefined, async (sandbox, settled) => {
          const base = await settled;
          await prepare(run, source, sandbox, base);
          return { hosts: base.hosts, servers: await startServers(run, sandbox) };
        }),
      ),
    async verify(signal) {
      await stage(signal, (run, source) => verify(run, source, source.baseSha));
      return entriesOf(journal, 'check').map(({ data }) => data);
    },
    refusedHosts: () => [...new Set(entriesOf(journal, 'network').flatMap(({ data }) => data.refused))],
  };
}

function specOf({ agent, models, mcp, sandbox, permissions, hooks, delivery, budget }: Settings, repo: RepoSettings) {
  const id = `doctor-${randomUUID()}`;
  const names = { id, taskId: id, identifier: id, branch: id, workflowHash: '', instruction: '', defaultTitle: '' };
  const history = { earlierRuns: [], publishedSha: null, grants: [] };
  const settings = { repo, agent, models, mcp, sandbox, permissions, hooks, delivery, limits: budget };
  return { ...names, ...history, ...settings, purpose: 'verify' } satisfies RunSpec;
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
      return { entries, spent: { issue: NOTHING, day: NOTHING } };
    },
    inbox: async () => [],
    checkpoint: async () => null,
    file: async () => null,
    bytesKeptByOthers: async () => 0,
    isHeld: async () => true,
    handOver: async () => {},
  };
}

async function startServers({ spec, secrets, signal, log }: Run, sandbox: Sandbox) {
  const servers = new Map<string, number | Refusal>();
  for (const [name, server] of Object.entries(spec.mcp)) {
    if ('url' in server) continue;
    log.info({}, `Starting the MCP server ${name}.`);
    const orRefusal = (error: unknown) => (error instanceof Refusal ? error : Promise.reject(error));
    servers.set(name, await countTools(server, { secrets, signal, sandbox }).catch(orRefusal));
  }
  return servers;
}

function asRefusal(error: unknown): unknown {
  if (error instanceof SandboxLost) {
    return new Refusal(`The sandbox was lost. ${error.message}`, 'Look at the Docker engine, and at `sandbox.memory`.');
  }
  if (!(error instanceof RunFailure)) return error;
  const { message, fix, output } = error.failure;
  return new Refusal(message, fix, { output: output ?? undefined });
}
