import { estimateTokens } from '../../../core/run/tokens.ts';
import { isInline, type Json, objectIn } from './json.ts';

/** Providers scale an image down, so its tokens have little to do with its bytes. */
const TOKENS_PER_IMAGE = 3_000;

/** Estimated, and rather too many than too few. */
export function inputTokensOf(request: Json): number {
  let images = 0;
  const rest = JSON.stringify(request, (_name, value) => {
    const { type, source, image_url } = objectIn(value);
    const isImage =
      isInline(objectIn(image_url).url ?? image_url) || (type === 'image' && objectIn(source).type === 'base64');
    if (isImage) images += 1;
    return isImage ? null : value;
  });
  return estimateTokens(JSON.parse(rest)) + images * TOKENS_PER_IMAGE;
}
