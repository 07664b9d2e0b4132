import { BYTES_PER_TOKEN, TOKENS_PER_IMAGE } from '../../../core/run/tokens.ts';
import { type Json, objectIn } from './json.ts';

const IMAGE = Symbol('image');

/** Marks a part of a message. No JSON can forge the mark, so text cannot pass for an image and be counted as one. */
export function asImage(part: Json): Json {
  return { ...part, [IMAGE]: true };
}

/** Of a confined request: estimated, and rather too many than too few. */
export function inputTokensOf(request: Json): number {
  let images = 0;
  const rest = JSON.stringify(request, (_name, value) => {
    if (!(IMAGE in objectIn(value))) return value;
    images += 1;
    return null;
  });
  return Math.ceil(Buffer.byteLength(rest) / BYTES_PER_TOKEN) + images * TOKENS_PER_IMAGE;
}
