/** What a run's sandboxes may reach, and what they have tried to. */

import type { NetworkPolicy, Sandbox } from '../../core/ports/sandbox.ts';
import { type EntryOf, entriesOf, type JournalEvent } from '../../core/run/journal.ts';
import type { Run } from './run.ts';

/** `setup` is only what ran on the base branch, and so needed no grant for a public host. */
export type NetworkUser = EntryOf<'network'>['data']['by'];

function listedHosts({ spec }: Run): string[] {
  return spec.permissions.network.filter((host) => host !== 'setup');
}

/** For the operator's commands on the base branch, where no code of the agent's can run. */
export function setupNetwork(run: Run): NetworkPolicy {
  return { hosts: listedHosts(run), publicHosts: 'any' };
}

/** For the agent, and for whatever runs on its commits. */
export function agentNetwork(run: Run, setupHosts = latestSetupHosts(run)): NetworkPolicy {
  const inherited = run.spec.permissions.network.includes('setup') ? setupHosts : [];
  return { hosts: listedHosts(run), publicHosts: inherited };
}

function latestSetupHosts({ recorder }: Run): readonly string[] {
  return entriesOf(recorder.entries, 'prepared').at(-1)?.data.hosts ?? [];
}

/** What a sandbox has tried to reach since it was last asked: for the journal, and as a line for the output's reader. */
export function takeNetworkUse(sandbox: Sandbox, by: NetworkUser) {
  const { reached, refused } = sandbox.takeNetworkUse();
  const events: JournalEvent[] =
    reached.length + refused.length > 0 ? [{ type: 'network', data: { reached, refused, by } }] : [];
  const refusal = `\n[The sandbox may not reach ${refused.join(', ')}. The operator can allow it in the workflow, under permissions.network.]`;
  return { reached, events, refusal: refused.length > 0 ? refusal : '' };
}
