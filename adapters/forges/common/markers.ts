import { createHash } from 'node:crypto';
import { BODY_LIMIT, shorten } from './text.ts';

const MARKER = /^<!-- drover:reply [0-9a-f]{32} -->/;

/** The hidden first line of Drover's comment. Hashing keeps any key from breaking out of the HTML comment. */
export function markerFor(key: string): string {
  return `<!-- drover:reply ${createHash('sha256').update(key).digest('hex').slice(0, 32)} -->`;
}

/** Drover's comment with this key, as it is posted. */
export function withMarker(key: string, body: string): string {
  return `${markerFor(key)}\n\n${shorten(body, BODY_LIMIT)}`;
}

/**
 * The marker of a comment that Drover wrote. It takes both the author and the marker to tell: the token's owner writes
 * under the same login, and anyone can copy a marker. One that was quoted does not start the comment.
 */
export function ownMarker(
  comment: { user: { login: string } | null; body?: string },
  self: string,
): string | undefined {
  return comment.user?.login === self ? MARKER.exec(comment.body ?? '')?.[0] : undefined;
}
