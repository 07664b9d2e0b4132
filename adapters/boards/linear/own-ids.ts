import { createHash } from 'node:crypto';

/*
 * Linear lets a client choose the id of what it creates, and refuses an id that is taken. Drover derives its ids
 * from what they stand for, so a repeated write collides, and ends them with a checksum, so it knows its own
 * comments with no record of them. Nothing else would do: Linear strips hidden markers from a body, and with a
 * personal key Drover and its owner are one author.
 *
 * Ids that are already on people's boards depend on every detail here.
 */

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const CHECKSUM_DIGITS = 12;

/** The same parts always give the same id. It has the shape of a UUID v4, the only kind that Linear takes. */
export function ownId(...parts: (string | number)[]): string {
  const hex = sha256(JSON.stringify(parts));
  const stem = `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(12, 15)}-8${hex.slice(15, 18)}-`;
  return stem + checksum(stem);
}

/** A random id passes once in 2^48. */
export function isOwnId(id: string): boolean {
  return id.slice(-CHECKSUM_DIGITS) === checksum(id.slice(0, -CHECKSUM_DIGITS));
}

/** Linear fails a whole request over one id of another shape, such as one left from a different kind of board. */
export function isUuid(id: string): boolean {
  return UUID.test(id);
}

function checksum(stem: string): string {
  return sha256(`drover:${stem}`).slice(0, CHECKSUM_DIGITS);
}

function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
