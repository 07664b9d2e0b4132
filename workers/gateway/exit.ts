import type { Duplex } from 'node:stream';
import type { NetworkPolicy, NetworkUse } from '../../core/ports/sandbox.ts';
import type { Outbound } from '../../support/outbound/outbound.ts';
import { allowedAddresses } from './addresses.ts';
import { Declined } from './declined.ts';
import { type Destination, policyEntry } from './destination.ts';
import { dial, secure } from './dial.ts';
import { accessTo } from './policy.ts';
import { type Line, throughProxy } from './upstream-proxy.ts';

const CONNECT_TIMEOUT_MS = 30_000;
/** The sandbox chooses the names, so there must be an end to them. */
const MAX_RECORDED_HOSTS = 1_000;

/** What a connection is for: the sandbox's own bytes, or requests that the gateway writes. */
export type Purpose = 'tunnel' | 'http:' | 'https:';

/** Opens the connections that one sandbox's policy allows, and records what was tried. */
export class Exit {
  policy: NetworkPolicy = { hosts: [], publicHosts: [] };
  beforeConnecting: ((host: string) => Promise<void>) | null = null;
  readonly #outbound: Outbound;
  readonly #alwaysListed: readonly string[];
  #use = { reached: new Set<string>(), refused: new Set<string>() };

  constructor(outbound: Outbound, alwaysListed: readonly string[]) {
    this.#outbound = outbound;
    this.#alwaysListed = alwaysListed;
  }

  takeUse(): NetworkUse {
    const { reached, refused } = this.#use;
    this.#use = { reached: new Set(), refused: new Set() };
    return { reached: [...reached], refused: [...refused] };
  }

  /** Gives up if `client` closes meanwhile. */
  async open(destination: Destination, purpose: Purpose, client: Duplex): Promise<Line> {
    const attempt = new AbortController();
    const { signal } = attempt;
    const giveUp = () => attempt.abort(new Declined(504, `${policyEntry(destination)} did not answer in time.`));
    const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
    client.once('close', giveUp);
    try {
      const { host, port } = destination;
      const isPlain = purpose === 'http:';
      const proxy = this.#outbound.proxyFor(new URL(`${isPlain ? 'http' : 'https'}://${host}:${port}`));
      const expired = new Promise<never>((_, reject) => signal.addEventListener('abort', reject));
      const addresses = await Promise.race([this.#admit(destination, proxy !== null), expired]);
      await this.beforeConnecting?.(policyEntry(destination));
      // The client's `close` event comes a moment after a new policy has cut it.
      if (client.destroyed) giveUp();
      const line = proxy
        ? await throughProxy(proxy, { destination, addresses, isPlain }, this.#outbound, signal)
        : { socket: await dial(addresses, port, signal) };
      this.#record('reached', destination);
      return purpose === 'https:'
        ? { socket: await secure(line.socket, host, this.#outbound.secureContext(), signal) }
        : line;
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      clearTimeout(timer);
      client.off('close', giveUp);
    }
  }

  async #admit(destination: Destination, isProxied: boolean) {
    const access = accessTo(destination, { ...this.policy, hosts: [...this.policy.hosts, ...this.#alwaysListed] });
    // A look-up is itself a way to send data out, so a name that is not allowed gets none.
    if (access === 'none') throw this.#refuse(destination, 'it is not among the allowed hosts');
    const addresses = await allowedAddresses(destination.host, access, this.#outbound.resolve, isProxied);
    if (addresses === null) throw this.#refuse(destination, 'a host with a private address must be listed exactly');
    return addresses;
  }

  #refuse(destination: Destination, reason: string): Declined {
    this.#record('refused', destination);
    const entry = policyEntry(destination);
    return new Declined(
      403,
      `Drover refused the connection to ${entry}: ${reason}.\n` +
        `To allow it, a person can add this line to permissions.network in WORKFLOW.md:\n  - "${entry}"`,
    );
  }

  #record(outcome: keyof NetworkUse, destination: Destination): void {
    const hosts = this.#use[outcome];
    if (hosts.size < MAX_RECORDED_HOSTS) hosts.add(policyEntry(destination));
  }
}
