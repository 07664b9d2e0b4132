import { AgentError } from './adapter.ts';

const MOST_CALLS = 256;
const MOST_CHARACTERS = 64 * 2 ** 20;

/** What an agent has begun and not ended, by id. It is the agent that says so, and so there is a limit. */
export class OpenCalls<Call> {
  readonly #calls = new Map<unknown, { call: Call; size: number }>();

  get(id: unknown): Call | undefined {
    return this.#calls.get(id)?.call;
  }

  set(id: unknown, call: Call): void {
    this.#calls.set(id, { call, size: JSON.stringify(call).length });
    const total = [...this.#calls.values()].reduce((sum, { size }) => sum + size, 0);
    if (this.#calls.size > MOST_CALLS || total > MOST_CHARACTERS)
      throw new AgentError('has too many calls open at once');
  }

  delete(id: unknown): void {
    this.#calls.delete(id);
  }
}
