import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import type { SandboxProcess } from '../../../../core/ports/sandbox.ts';

/** MCP over the streams of a process in the sandbox. */
export class ProcessTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly #process: SandboxProcess;
  readonly #buffer: ReadBuffer;
  readonly #onFlood: () => void;

  constructor(process: SandboxProcess, maxMessageBytes: number, onFlood: () => void) {
    this.#onFlood = onFlood;
    this.#process = process;
    this.#buffer = new ReadBuffer({ maxBufferSize: maxMessageBytes });
  }

  async start(): Promise<void> {
    // Only a message that is too long can fail the reading, and leaving the stream kills the process.
    void this.#read()
      .catch(this.#onFlood)
      .then(() => this.onclose?.());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#process.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.#process.kill();
    await this.#process.exited.catch(() => {});
  }

  async #read(): Promise<void> {
    for await (const chunk of this.#process.stdout) {
      this.#buffer.append(chunk);
      for (let message = this.#nextMessage(); message; message = this.#nextMessage()) this.onmessage?.(message);
    }
  }

  #nextMessage(): JSONRPCMessage | null {
    for (;;) {
      try {
        return this.#buffer.readMessage();
      } catch {
        // Servers, and the package managers that start them, print banners here.
      }
    }
  }
}
