import { messageOf, Outage, Refusal } from '../../../core/errors.ts';
import { sendWithToken } from '../../credentials/token-source.ts';
import { SERVICE } from '../../forges/github/failures.ts';
import type { GitHubOptions } from '../../forges/github/github-api.ts';
import { uploadIn } from '../download.ts';

const DEADLINE_MS = 30_000;
const UPLOAD_PATH = /^\/(?:user-attachments\/assets|[\w-]+\/[\w.-]+\/assets\/\d+|storage\/user\/\d+\/files)\/[\w-]+$/;

/** An Enterprise Server has its API under its site's own origin. The others have it on a host with `api.` in front. */
function siteOf(apiUrl: string): string {
  const { origin, pathname } = new URL(apiUrl);
  return pathname === '/' ? origin.replace('//api.', '//') : origin;
}

export async function downloadUpload(
  { apiUrl, token }: Pick<GitHubOptions, 'apiUrl' | 'token'>,
  address: string,
  maxBytes: number,
): Promise<Uint8Array | null> {
  const url = URL.canParse(address) ? new URL(address) : null;
  if (url?.origin !== siteOf(apiUrl) || !UPLOAD_PATH.test(url.pathname)) return null;
  const asOutage = (error: unknown) =>
    Promise.reject(error instanceof Refusal || error instanceof Outage ? error : new Outage(SERVICE, messageOf(error)));
  const response = await sendWithToken(token, {
    service: SERVICE,
    send(key) {
      // `fetch` leaves this header behind when it is sent on to the host that stores the file.
      const headers = { authorization: `Bearer ${key.trim()}` };
      return fetch(url.origin + url.pathname, { headers, signal: AbortSignal.timeout(DEADLINE_MS) }).catch(asOutage);
    },
    isRefusal: ({ status }) => status === 401,
  });
  return uploadIn(response, SERVICE, maxBytes, 'Describe the image in a comment.').catch(asOutage);
}
