import { SERVICE, silence } from '../../github/failures.ts';
import type { GitHubOptions } from '../../github/github-api.ts';
import { download } from '../download.ts';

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
  const host = {
    service: SERVICE,
    token,
    silence,
    scheme: 'Bearer ',
    fix: 'Describe the image in a comment.',
  } as const;
  return download(host, url.origin + url.pathname, maxBytes);
}
