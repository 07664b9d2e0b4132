import { type ServerResponse, STATUS_CODES } from 'node:http';

/** A request that the gateway answers itself. */
export class Declined extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Of an error from outside only the code is given, since its message can name addresses on the host's network. */
export function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : 'unknown error';
}

export function answerFor(error: unknown): { status: number; body: string } {
  if (error instanceof Declined) return { status: error.status, body: `${error.message}\n` };
  return { status: 502, body: `Drover's gateway got no answer from the host (${codeOf(error)}).\n` };
}

/** An answer that has begun is cut off, so that the client cannot take a part for the whole. */
export function decline(response: ServerResponse, error: unknown): void {
  const { status, body } = answerFor(error);
  if (response.headersSent) response.destroy();
  else response.writeHead(status, STATUS_CODES[status], { 'Content-Type': 'text/plain' }).end(body);
}
