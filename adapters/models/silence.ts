import type { ModelSettings } from '../../core/settings.ts';

/** Node's `fetch` gives up after 300 seconds of silence. A reasoning model may think for nearly all of them. */
const USUAL_SILENCE_MS = 290_000;
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function allowedSilenceMs({ timeoutMs }: ModelSettings): number {
  return Math.min(timeoutMs ?? USUAL_SILENCE_MS, LONGEST_TIMER_MS);
}

/** A `fetch` that outwaits the model's allowed silence. It keeps to the global dispatcher, which knows the proxy. */
export async function fetchFor(settings: ModelSettings): Promise<typeof fetch> {
  if (allowedSilenceMs(settings) <= USUAL_SILENCE_MS) return fetch;
  const undici = await import('undici');
  const dispatcher = undici
    .getGlobalDispatcher()
    .compose((dispatch) => (options, handler) => dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler));
  const send = undici.fetch as unknown as (url: unknown, init: object) => Promise<Response>;
  return (url, init) => send(url, { ...init, dispatcher });
}
