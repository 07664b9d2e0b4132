import { createHash } from 'node:crypto';
import { Outage, Refusal } from '../../core/errors.ts';
import type { ImageRef } from '../../core/run/journal.ts';
import { imagesToFetch, mustKnowRelatives } from '../../core/task/background.ts';
import type { Facts } from '../../core/task/draft.ts';
import { LARGEST_IMAGE_BYTES } from '../../core/task/limits.ts';
import { mustKnowMover } from '../../core/task/position.ts';
import type { DecidingParts } from '../control-parts.ts';

/** The first bytes of each kind of image that models read, in hexadecimal. */
const SIGNATURES: [RegExp, ImageRef['mediaType']][] = [
  [/^89504e470d0a1a0a/, 'image/png'],
  [/^ffd8ff/, 'image/jpeg'],
  [/^474946383[79]61/, 'image/gif'],
  [/^52494646.{8}57454250/, 'image/webp'],
];

/** Adds what the next decision needs and only the board knows. Most decisions need nothing. */
export async function withLookUps(parts: DecidingParts, facts: Facts): Promise<Facts> {
  const { settings } = facts.workflow;
  const { id } = facts.issue;
  const board = () => parts.outside.board();
  const mover = mustKnowMover(facts, settings) ? await board().lastMover(id) : null;
  const relatives = mustKnowRelatives(facts) ? await board().relatives(id) : [];
  const addresses = imagesToFetch(facts, settings);
  if (addresses.length > 0) await acknowledge(parts, facts);
  const images = await Promise.all(
    addresses.map(async (address) => {
      const image = await keepImage(parts, id, address);
      return image ? [[address, image] as const] : [];
    }),
  );
  return { ...facts, mover, relatives, images: new Map(images.flat()) };
}

/** A board waits only seconds for an answer in an agent session, and a download may take longer. */
async function acknowledge({ outside }: DecidingParts, { incoming }: Facts): Promise<void> {
  const comments = incoming.flatMap((each) => (each.source === 'issue' ? each.comment : []));
  const { id, signal } = comments.findLast((comment) => comment.signal) ?? {};
  if (signal?.kind !== 'open' && signal?.kind !== 'prompt') return;
  await outside
    .board()
    .sessions?.ensureActivity(signal.session, `images-${id}`, { kind: 'progress', text: 'Fetching the images.' })
    .catch((error) => (error instanceof Outage || error instanceof Refusal ? null : Promise.reject(error)));
}

/** An image is not worth holding up a task for, or the `stop` that came with it. So it gets two tries and no more. */
async function keepImage({ outside, store, redact }: DecidingParts, taskId: string, address: string) {
  const download = () => outside.board().upload(address, LARGEST_IMAGE_BYTES);
  const bytes = await download()
    .catch((error) => (error instanceof Outage ? download() : Promise.reject(error)))
    .catch((error) => (error instanceof Outage || error instanceof Refusal ? error : Promise.reject(error)));
  if (bytes instanceof Error) return { problem: redact(bytes.message) };
  if (bytes === null) return null;

  const head = Buffer.from(bytes.subarray(0, 12)).toString('hex');
  const mediaType = SIGNATURES.find(([signature]) => signature.test(head))?.[1];
  if (!mediaType) return { problem: 'It is not a PNG, JPEG, GIF or WebP image.' };
  const name = `image-${createHash('sha256').update(bytes).digest('hex').slice(0, 32)}`;
  await store.keepFile(taskId, name, bytes);
  return { name, mediaType };
}
