import { Refusal } from '../../../core/errors.ts';
import { isRejection } from '../../forges/common/rejection.ts';
import type { GiteaApi } from '../../gitea/gitea-api.ts';
import { readAtMost } from '../read-at-most.ts';

const ATTACHMENT = /^(?:[\w./-]*\/)?(attachments\/[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/;

/**
 * Null for an address that is not an attachment's on this server. The editor writes them in full or as a path, with the
 * repository or without. Only the id is taken from it, and asked for at the one route that accepts a token.
 */
export async function downloadAttachment(api: GiteaApi, address: string, maxBytes: number) {
  const path = address.startsWith(api.site) ? address.slice(api.site.length) : address;
  const attachment = path.startsWith('//') ? undefined : ATTACHMENT.exec(path)?.[1];
  if (!attachment) return null;
  return readAtMost(api.download(api.site + attachment), maxBytes).catch((error) => {
    throw isRejection(error, 403, 404) ? new Refusal('Gitea does not have it.', 'Upload the file again.') : error;
  });
}
