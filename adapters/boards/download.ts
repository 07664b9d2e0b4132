import { Outage, Refusal } from '../../core/errors.ts';

/** The body of a board's answer to a request for an uploaded file. `fix` is for a file that it does not hand over. */
export async function uploadIn(
  response: Response,
  service: string,
  maxBytes: number,
  fix: string,
): Promise<Uint8Array> {
  if (!response.ok) {
    await response.body?.cancel();
    const answer = `answered HTTP ${response.status}`;
    if (response.status >= 500 || response.status === 429) throw new Outage(service, `it ${answer}`);
    throw new Refusal(`${service} ${answer}.`, fix);
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw new Refusal(`It is larger than ${maxBytes / 2 ** 20} MiB.`, 'Upload a smaller one.');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
