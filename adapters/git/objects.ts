import type { BareRepository } from './bare-repository.ts';
import { asLines, isObjectId, objectId } from './notation.ts';

const NEWLINE = 0x0a;

/** The type and size of each of these objects that the repository holds. */
export async function describeObjects(
  repository: BareRepository,
  ids: readonly string[],
): Promise<Map<string, { type: string; size: number }>> {
  const asked = ids.filter(isObjectId);
  if (asked.length === 0) return new Map();
  const answers = await repository.output(['cat-file', '--batch-check'], { input: asLines(asked), isLasting: true });
  const found = answers.matchAll(/^(\w+) (\w+) (\d+)$/gm);
  return new Map(Array.from(found, ([, id = '', type = '', size]) => [id, { type, size: Number(size) }]));
}

/** One git serves them all, and only one is in memory at a time. */
export async function* readBlobs<Item extends { id: string }>(
  repository: BareRepository,
  items: readonly Item[],
): AsyncGenerator<[Item, Buffer]> {
  if (items.length === 0) return;
  const input = asLines(items.map(({ id }) => objectId(id)));
  const output = repository.stream(['cat-file', '--batch=%(objectsize)'], { input });
  let unread = Buffer.alloc(0);

  async function readUpTo(length: number): Promise<void> {
    const chunks: Uint8Array[] = [unread];
    for (let size = unread.length; size < length; ) {
      const { done, value } = await output.next();
      if (done) throw new Error('git cat-file ended early.');
      chunks.push(value);
      size += value.length;
    }
    if (chunks.length > 1) unread = Buffer.concat(chunks);
  }

  try {
    for (const item of items) {
      while (!unread.includes(NEWLINE)) await readUpTo(unread.length + 1);
      const start = unread.indexOf(NEWLINE) + 1;
      const end = start + Number(unread.toString('utf8', 0, start));
      if (Number.isNaN(end)) throw new Error(`The mirror does not hold ${item.id}.`);
      await readUpTo(end + 1);
      yield [item, unread.subarray(start, end)];
      unread = unread.subarray(end + 1);
    }
  } finally {
    await output.return(undefined);
  }
}
