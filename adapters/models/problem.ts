import { APIError } from 'openai';
import { z } from 'zod';

/** What a provider said when it turned a call down, before or during the stream. It may quote the key. */
export interface Problem {
  /** The HTTP status, or the one that an error within the stream stands for. */
  status: number | null;
  code: string | null;
  message: string;
  headers: Headers | undefined;
  cameInStream: boolean;
}

const STATUS_OF_CODE = new Map([
  ['rate_limit_exceeded', 429],
  ['invalid_request_error', 400],
  ['invalid_prompt', 400],
  ['context_length_exceeded', 400],
  ['content_filter', 400],
  ['bio_policy', 400],
  ['data_residency_mismatch', 400],
  ['not_a_stream', 404],
]);

/** The Responses API has over a dozen codes for an image that it cannot take, such as `image_too_small`. */
const IMAGE_CODE = /(^|_)image(_|$)/;

const errorFields = z.object({
  message: z.string().optional().catch(undefined),
  code: z.coerce.string().nullish(),
  type: z.string().optional().catch(undefined),
  // OpenRouter's own message is generic; the words of the provider behind it are here.
  metadata: z.object({ raw: z.string() }).optional().catch(undefined),
});

/** An error that arrives inside a stream, in the form in which the SDK throws those that it notices. */
export function streamError(error: { code: string | null; message: string }): APIError {
  return new APIError(undefined, error, undefined, undefined);
}

/** Null unless the provider itself reported `error`. */
export function problemOf(error: unknown): Problem | null {
  if (!(error instanceof APIError) || error.error === undefined) return null;
  const body: unknown = error.error;
  const { message, code, type, metadata } = errorFields.safeParse(body).data ?? {};
  return {
    status: error.status ?? statusOf(code ?? '') ?? STATUS_OF_CODE.get(type ?? '') ?? null,
    code: code ?? type ?? null,
    message: [message ?? (typeof body === 'string' ? body : JSON.stringify(body)), metadata?.raw].join(' ').trim(),
    headers: error.headers,
    cameInStream: error.status === undefined,
  };
}

function statusOf(code: string): number | undefined {
  if (/^[45]\d\d$/.test(code)) return Number(code);
  return IMAGE_CODE.test(code) ? 400 : STATUS_OF_CODE.get(code);
}
