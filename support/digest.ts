import { createHash } from 'node:crypto';

/** A name for some plain data, short enough for a tag and too long for two to be made alike. */
export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 32);
}
