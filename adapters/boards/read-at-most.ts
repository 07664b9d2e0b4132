import { Refusal } from '../../core/errors.ts';

/** An upload's bytes. Throws a `Refusal`, and reads no further, once there are more than `maxBytes`. */
export async function readAtMost(download: AsyncIterable<Uint8Array> | null, maxBytes: number): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of download ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw new Refusal(`It is larger than ${maxBytes / 2 ** 20} MiB.`, 'Upload a smaller one.');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
