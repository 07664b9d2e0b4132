import { randomUUID } from 'node:crypto';
import { Refusal } from '../../core/errors.ts';
import type { DryRun } from '../../core/ports/dry-run.ts';
import type { Log } from '../../core/ports/log.ts';
import type { Sandbox } from '../../core/ports/sandbox.ts';
import { entriesOf } from '../../core/run/journal.ts';
import { bareSpec } from '../../core/run/spec.ts';
import type { RepoSettings, Settings } from '../../core/settings.ts';
import { countTools } from '../agents/tools/mcp/count-tools.ts';
import { verify } from './deliver/verify.ts';
import { withBase } from './prepare/base.ts';
import { withSandbox } from './prepare/environment.ts';
import { prepare } from './prepare/prepare.ts';
import { fetchSource, type Source } from './prepare/source.ts';
import type { Equipment, Run } from './run.ts';
import { UnstoredRun } from './unstored.ts';

/** It takes the steps of `carryOut`, so it also leaves the cached environment that runs start from. */
export function openDryRun(equipment: Equipment, settings: Settings, repo: RepoSettings, log: Log): DryRun {
  const unstored = new UnstoredRun(equipment, bareSpec(`doctor-${randomUUID()}`, settings, repo), log);
  const { journal } = unstored;
  let fetched: Source | undefined;
  const stage = <Result>(signal: AbortSignal, work: (run: Run, source: Source) => Promise<Result>) =>
    unstored.stage(signal, async (run) => {
      fetched ??= await fetchSource(run);
      return work(run, fetched);
    });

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
