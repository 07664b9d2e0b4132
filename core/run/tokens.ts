/** Fewer than in most prose and code, so that the estimate errs on the dear side. */
export const BYTES_PER_TOKEN = 3;

/** Providers scale an image down until it takes about this many, whatever the size of its file. */
export const TOKENS_PER_IMAGE = 1_600;

const IMAGE_URL = /^data:image\/[\w.+-]+;base64,/;

/** For text, or for anything that is sent as JSON. An image is a `data:` URL under a key that says so. */
export function estimateTokens(content: unknown): number {
  let images = 0;
  const json = JSON.stringify(content, (key, value) => {
    if (key === 'replay') return undefined;
    if (!['images', 'image_url', 'url'].includes(key) || !value) return value;
    const urls: unknown[] = [value].flat();
    if (!urls.every((url) => typeof url === 'string' && IMAGE_URL.test(url))) return value;
    images += urls.length;
    return undefined;
  });
  return Math.ceil(Buffer.byteLength(json) / BYTES_PER_TOKEN) + images * TOKENS_PER_IMAGE;
}
