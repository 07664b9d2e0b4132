import { replaceSection } from '../../../core/pull-request.ts';

/** GitHub refuses a body or a comment of more than 65,536 characters, and other forges are held to the same. */
export const BODY_LIMIT = 65_000;

const CUT = '\n\n[…]\n\n';

/** Cuts the middle out of a text that is too long, since results tend to come last. */
export function shorten(text: string, limit: number, cut = CUT): string {
  if (text.length <= limit) return text;
  const half = Math.floor((limit - cut.length) / 2);
  if (half <= 0) return '';
  return `${text.slice(0, half)}${cut}${text.slice(-half)}`.replace(/\p{Surrogate}/gu, '');
}

/** Replaces Drover's section with as much of `section` as fits. What people wrote is never cut to make room. */
function fitSection(body: string, section: string): string {
  const room = BODY_LIMIT - replaceSection(body, '').length;
  return room < 0 ? body : replaceSection(body, shorten(section, room));
}

/** The body with this section in it, or null if that would change nothing. */
export function withSection(before: string, section: string): string | null {
  const body = fitSection(before, section);
  // A body that was saved from a browser has CRLF throughout.
  return body.replaceAll('\r\n', '\n') === before.replaceAll('\r\n', '\n') ? null : body;
}

/** The body of a new pull request, where the text around the section is Drover's own and may be cut too. */
export function fitNewBody(body: string, section: string): string {
  if (body.length <= BODY_LIMIT) return body;
  return fitSection(shorten(replaceSection(body, ''), BODY_LIMIT / 2), section);
}
