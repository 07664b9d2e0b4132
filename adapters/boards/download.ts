import { Outage, Refusal } from '../../core/errors.ts';
import { sendWithToken, type TokenSource } from '../credentials/token-source.ts';
import { readAtMost } from './read-at-most.ts';

const DEADLINE_MS = 30_000;

export interface UploadHost {
  service: string;
  token: TokenSource;
  /** What comes before the token in the `Authorization` header. */
  scheme: 'Bearer ' | '';
  /** What a person can do about a file that the service does not hand over. */
  fix: string;
  /** Words a request that got no answer. */
  silence(error: unknown): Outage;
}

/** Fetches an uploaded file with the board's token. The caller must have checked that `address` is the board's own. */
export async function download(host: UploadHost, address: string, maxBytes: number): Promise<Uint8Array> {
  const { service } = host;
  const asOutage = (error: unknown) => Promise.reject(error instanceof Refusal ? error : host.silence(error));
  const response = await sendWithToken(host.token, {
    service,
    send(key) {
      // `fetch` leaves this header behind when it is sent on to another origin.
      const headers = { authorization: host.scheme + key.trim() };
      return fetch(address, { headers, signal: AbortSignal.timeout(DEADLINE_MS) }).catch(asOutage);
    },
    isRefusal: ({ status }) => status === 401,
  });
  if (response.ok) return readAtMost(response.body, maxBytes).catch(asOutage);
  await response.body?.cancel();
  const answer = `answered HTTP ${response.status}`;
  if (response.status >= 500 || response.status === 429) throw new Outage(service, `it ${answer}`);
  throw new Refusal(`${service} ${answer}.`, host.fix);
}
