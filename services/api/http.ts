import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { z } from 'zod';

const MIB = 1024 * 1024;

export class ApiError extends Error {
  readonly status: ContentfulStatusCode;
  readonly code: string;

  constructor(status: ContentfulStatusCode, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export function notFound(what: string): never {
  throw new ApiError(404, 'not_found', `There is no ${what}.`);
}

export function validated<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) =>
    path.length ? `${path.join('.')}: ${message}` : message,
  );
  throw new ApiError(400, 'invalid_request', problems.join('; '));
}

/** Hono's `bodyLimit` fails on a body of unstated length unless its server may replace the global `Request`. */
export async function bodyBytes({ req }: Context, mostMib: number): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling the stream would close the connection before the refusal is sent.
  for await (const chunk of req.raw.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > mostMib * MIB) throw new ApiError(413, 'too_large', `The body is larger than ${mostMib} MiB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Whatever its content type, since `curl -d` does not say JSON. */
export async function jsonBody<Value>(context: Context, schema: z.ZodType<Value>): Promise<Value> {
  const text = new TextDecoder().decode(await bodyBytes(context, 1));
  let input: unknown;
  try {
    input = JSON.parse(text);
  } catch {
    throw new ApiError(400, 'invalid_request', 'The body must be a JSON object.');
  }
  return validated(schema, input);
}
