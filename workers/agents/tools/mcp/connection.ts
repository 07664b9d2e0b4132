import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { Sandbox } from '../../../../core/ports/sandbox.ts';
import { shellArgv } from '../../../sandbox/shell.ts';
import { ProcessTransport } from './stdio.ts';

const MESSAGE_BYTES = 10 * 1024 * 1024;
const FAREWELL_MS = 2_000;
const LAST_WORDS = 1_000;

/** One conversation with a server. `client` has still to be connected to `transport`. */
export interface Connection {
  client: Client;
  transport: Transport;
  /** Aborts when a reply is too long to hold. The SDK would wait on for one that is not. */
  flooded: AbortSignal;
  /** Returns what the server had to say for itself, if anything. Rejects only if the sandbox has ended. */
  close(): Promise<string>;
}

function beginning() {
  const flood = new AbortController();
  const onFlood = () => flood.abort(new Error(`Its reply is over ${MESSAGE_BYTES / 2 ** 20} MiB. Ask it for less.`));
  return { client: new Client({ name: 'drover', version: '1' }), flooded: flood.signal, onFlood };
}

export async function inSandbox(sandbox: Sandbox, command: string): Promise<Connection> {
  const process = await sandbox.spawn({ argv: shellArgv(command, 'plain') });
  const { onFlood, ...connection } = beginning();
  return {
    ...connection,
    transport: new ProcessTransport(process, MESSAGE_BYTES, onFlood),
    async close() {
      process.kill();
      return (await process.exited).stderr.trim().slice(-LAST_WORDS);
    },
  };
}

function bounded(response: Response, onFlood: () => void): Response {
  if (!response.body) return response;
  let bytes = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes <= MESSAGE_BYTES) return controller.enqueue(chunk);
      onFlood();
      controller.terminate();
    },
  });
  return new Response(response.body.pipeThrough(limit), response);
}

/** The SDK follows no redirect to another origin, so the headers go nowhere else. */
export function overHttp(url: string, headers: Record<string, string>): Connection {
  const { onFlood, ...connection } = beginning();
  const transport = new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers },
    fetch: async (target, init) => bounded(await fetch(target, init), onFlood),
  });
  return {
    ...connection,
    transport,
    async close() {
      await Promise.race([transport.terminateSession().catch(() => {}), delay(FAREWELL_MS, null, { ref: false })]);
      await transport.close();
      return '';
    },
  };
}
