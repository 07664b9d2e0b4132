import { createStore } from '../lib/store.ts';

const TIMEOUT_MS = 60_000;

export const connection = createStore<'live' | 'offline' | 'signed_out'>('live');

/** `status` is null when no answer came. */
export class ApiFailure extends Error {
  readonly status: number | null;

  constructor(message: string, status: number | null) {
    super(message);
    this.status = status;
  }
}

function messageIn(text: string): string | undefined {
  try {
    return JSON.parse(text).error.message;
  } catch {
    // A proxy answered, in words of its own.
    return undefined;
  }
}

/** Calls a route under `/api/v1`, and returns its JSON unparsed. Throws an `ApiFailure`. */
export async function request(path: string, method = 'GET', body?: object): Promise<string> {
  let response: Response;
  let text: string;
  try {
    response = await fetch(`/api/v1${path}`, {
      method,
      signal: AbortSignal.timeout(TIMEOUT_MS),
      ...(body && { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } }),
    });
    text = await response.text();
  } catch {
    connection.set('offline');
    throw new ApiFailure('Drover cannot be reached. Check that it is running, and any SSH tunnel too.', null);
  }
  connection.set(response.status === 401 ? 'signed_out' : 'live');
  if (response.ok) return text;
  throw new ApiFailure(messageIn(text) ?? `Drover answered with status ${response.status}.`, response.status);
}
