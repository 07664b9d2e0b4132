/** Fewer than in most prose and code, so that the estimate errs on the dear side. */
const BYTES_PER_TOKEN = 3;

/** For text, or for anything that is sent as JSON. */
export function estimateTokens(content: unknown): number {
  const json = JSON.stringify(content, (key, value) => (key === 'replay' ? undefined : value));
  return Math.ceil(Buffer.byteLength(json) / BYTES_PER_TOKEN);
}
