import { Outage, Refusal } from '../../../core/errors.ts';
import { sendWithToken } from '../../credentials/token-source.ts';
import { readAtMost } from '../read-at-most.ts';
import type { LinearOptions } from './api.ts';
import { DEADLINE_MS, SERVICE, silence } from './transport.ts';

const API_ORIGIN = 'https://api.linear.app';
const UPLOADS_ORIGIN = 'https://uploads.linear.app';

/** Another endpoint stands in for all of Linear, so its uploads are looked for there too. */
function isUpload(address: string, endpoint: string): boolean {
  const url = URL.canParse(address) ? new URL(address) : null;
  if (!url || url.username + url.password !== '') return false;
  return url.origin === UPLOADS_ORIGIN || (url.origin !== API_ORIGIN && url.origin === new URL(endpoint).origin);
}

export async function downloadUpload({ settings, token }: LinearOptions, address: string, maxBytes: number) {
  if (!isUpload(address, settings.endpoint)) return null;
  const asOutage = (error: unknown) => Promise.reject(error instanceof Refusal ? error : silence(error));
  const response = await sendWithToken(token, {
    service: SERVICE,
    send(key) {
      // `fetch` leaves this header behind when it is sent on to another origin.
      const headers = { authorization: `${'oauth' in settings ? 'Bearer ' : ''}${key.trim()}` };
      return fetch(address, { headers, signal: AbortSignal.timeout(DEADLINE_MS) }).catch(asOutage);
    },
    isRefusal: ({ status }) => status === 401,
  });
  if (response.ok) return readAtMost(response.body, maxBytes).catch(asOutage);
  await response.body?.cancel();
  const answer = `answered HTTP ${response.status}`;
  if (response.status >= 500 || response.status === 429) throw new Outage(SERVICE, `it ${answer}`);
  throw new Refusal(`Linear ${answer}.`, 'Upload the file again.');
}
