import { Outage, Refusal, rootCause } from '../../core/errors.ts';

const SERVICE = '`notify.url`';
const TIMEOUT_MS = 10_000;

/** Posts `{text}` as Slack's incoming webhooks take it. Escaping `<` keeps an issue's title from calling a channel. */
export async function postNotification(url: string, text: string): Promise<void> {
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ text: escaped }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((error) => {
    throw new Outage(SERVICE, rootCause(error));
  });
  await response.body?.cancel();
  if (response.ok) return;
  if (response.status === 429 || response.status >= 500) throw new Outage(SERVICE, `it answered ${response.status}`);
  throw new Refusal(`${SERVICE} answered ${response.status}.`, 'Check that the webhook still exists.');
}
