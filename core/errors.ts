/** Failures, sorted by what happens next. Any other error is a bug in Drover. */

/** A service cannot answer now. Work pauses and is tried again by itself. */
export class Outage extends Error {
  /** What is out, as a person would name it: "Linear", "the Docker engine". */
  readonly service: string;
  /** The earliest useful retry in epoch milliseconds, when the service named one. */
  readonly retryAt: number | undefined;

  constructor(service: string, detail: string, options: { retryAt?: number; cause?: unknown } = {}) {
    super(`${service} is unavailable: ${detail}`, { cause: options.cause });
    this.service = service;
    this.retryAt = options.retryAt;
  }
}

/** Trying again cannot help until a person changes something. */
export class Refusal extends Error {
  /** What the person should do, as a sentence. */
  readonly fix: string;
  /** Program output that explains the message. Shown as a code block. */
  readonly output: string | undefined;

  constructor(message: string, fix: string, options: { output?: string; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.fix = fix;
    this.output = options.output;
  }
}

/** A refusal caused by the operator's settings or arguments. The command line exits 2 for these. */
export class Misconfiguration extends Refusal {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** `fetch` says only "fetch failed" or "terminated", and keeps the reason further down. */
export function rootCause(error: unknown): string {
  const inner: unknown = error instanceof AggregateError ? error.errors[0] : error instanceof Error && error.cause;
  return inner ? rootCause(inner) : messageOf(error);
}
