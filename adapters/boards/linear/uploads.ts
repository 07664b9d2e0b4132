import { download } from '../download.ts';
import type { LinearOptions } from './api.ts';
import { SERVICE, silence } from './transport.ts';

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
  const scheme = 'oauth' in settings ? 'Bearer ' : '';
  return download({ service: SERVICE, token, silence, scheme, fix: 'Upload the file again.' }, address, maxBytes);
}
