/** The agent's own record of the conversation. It is packed and unpacked only in a sandbox. */

import { z } from 'zod';
import type { AgentSession } from '../../../core/ports/agent.ts';
import type { Clock } from '../../../core/ports/clock.ts';
import { SandboxLost } from '../../../core/ports/sandbox.ts';
import { entriesOf } from '../../../core/run/journal.ts';
import { modelOf } from '../../../core/run/spec.ts';
import { textOf } from '../../sandbox/shell.ts';

const KEPT_AS = 'agent-memory';
const MOST_BYTES = 16 * 2 ** 20;
const TIMEOUT_MS = 60_000;
/** It is stored whole each time. What it lacks after a crash is told from the journal. */
const SAVE_EVERY_MS = 30_000;

const CLEAR = 'chmod -R u+rwX "$folder" 2>/dev/null; rm -rf "$folder" && mkdir -p "$memory" && printf %s "$folder"';
const UNPACK = 'tar -xzf - -C "$memory"';
const PACK = 'tar -czf - -C "$memory" .';

/** The line of JSON that the archive follows. */
const label = z.object({
  /** No other agent can use it. */
  owner: z.string(),
  sessionId: z.string(),
  /** The agent knows at least this many of the conversation's entries, the last of which was recorded `at`. */
  entries: z.number(),
  at: z.number(),
});

interface MemoryParts {
  session: AgentSession;
  subfolder: string | null;
  tools: readonly { name: string }[];
  clock: Clock;
}

export class Memory {
  folder = '';
  sessionId: string | null = null;
  /** How many of the conversation's entries the agent is sure to remember. */
  entries = 0;
  readonly #parts: MemoryParts;
  readonly #owner: string;
  #offered: number | null = null;
  #isNew = false;
  #savedAt = -Infinity;

  private constructor(parts: MemoryParts) {
    const { spec } = parts.session;
    const { baseUrl, api } = modelOf(spec);
    this.#parts = parts;
    // A conversation holds reasoning that only its provider can read, and Codex's holds the tools that it began with.
    this.#owner = JSON.stringify([
      spec.agent.kind,
      spec.agent.command,
      baseUrl,
      api,
      parts.tools.map(({ name }) => name),
    ]);
  }

  /** Makes the agent's folder anew, with the kept memory in it if that fits this agent and this conversation. */
  static async open(parts: MemoryParts, mayRemember: boolean): Promise<Memory> {
    const memory = new Memory(parts);
    await memory.#clear();
    if (mayRemember) await memory.#restore();
    return memory;
  }

  /** The agent calls the model, knowing that many entries. It may write them down only a moment later. */
  async calling(entries: number): Promise<void> {
    this.#offered ??= entries;
    if (this.#parts.clock.awake() - this.#savedAt >= SAVE_EVERY_MS) await this.save();
  }

  /** A reply that calls no tool proves nothing, since agents make calls outside the conversation too, as for a title. */
  replied(): void {
    if (!entriesOf(this.#parts.session.runEntries, 'model_call').at(-1)?.data.message.toolCalls.length) return;
    if (this.#offered !== null) this.holds(this.#offered);
    this.#offered = null;
  }

  holds(entries: number): void {
    this.entries = entries;
    this.#isNew = true;
  }

  /** A memory that is too large, or cannot be packed, leaves the last one in place. The journal has the rest. */
  async save(): Promise<void> {
    const { session, clock } = this.#parts;
    const { sessionId, entries } = this;
    const at = session.entries[entries - 1]?.at;
    if (!this.#isNew || sessionId === null || at === undefined) return;
    this.#isNew = false;
    this.#savedAt = clock.awake();
    const { exitCode, stdout } = await this.#run(PACK);
    if (exitCode !== 0 || stdout.omitted > 0) return;
    const line = `${JSON.stringify({ owner: this.#owner, sessionId, entries, at } satisfies z.infer<typeof label>)}\n`;
    await session.keep(KEPT_AS, Buffer.concat([Buffer.from(line), stdout.bytes]));
  }

  async #clear(): Promise<void> {
    const { exitCode, stdout, stderr } = await this.#run(CLEAR);
    if (exitCode !== 0) throw new SandboxLost(`The agent's folder cannot be made: ${textOf(stderr)}`);
    this.folder = textOf(stdout);
  }

  async #restore(): Promise<void> {
    const { session } = this.#parts;
    const kept = await session.kept(KEPT_AS);
    if (!kept) return;
    const lineEnd = kept.indexOf(0x0a);
    const { data } = label.safeParse(JSON.parse(new TextDecoder().decode(kept.subarray(0, lineEnd))));
    if (data?.owner !== this.#owner || session.entries[data.entries - 1]?.at !== data.at) return;
    if ((await this.#run(UNPACK, kept.subarray(lineEnd + 1))).exitCode !== 0) return this.#clear();
    this.sessionId = data.sessionId;
    this.entries = data.entries;
  }

  #run(script: string, stdin?: Uint8Array) {
    const { session, subfolder } = this.#parts;
    const argv = ['sh', '-c', `folder=$HOME/.drover-agent; memory=$folder/$1; ${script}`, 'sh', subfolder ?? ''];
    return session.sandbox.exec({ argv, stdin, timeoutMs: TIMEOUT_MS, maxOutputBytes: MOST_BYTES });
  }
}
