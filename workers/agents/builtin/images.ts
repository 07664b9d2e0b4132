/** Shows a model the images that came with notes: those of the issue, and of its comments. */

import type { AgentSession } from '../../../core/ports/agent.ts';
import type { Model } from '../../../core/ports/model.ts';
import { entriesOf, type ImageRef, type JournalEntry } from '../../../core/run/journal.ts';
import type { Say } from './conversation.ts';
import { prompt } from './prompts.ts';

/** Each is read once, and let go with its run's journal. Null if its bytes are gone. */
const urls = new WeakMap<ImageRef, string | null>();

function sendable({ runEntries }: AgentSession, model: Model, entries: readonly JournalEntry[]): ImageRef[] {
  const refusals = entriesOf(runEntries, 'images_refused').filter(({ data }) => data.model === model.name);
  const refused = new Set(refusals.flatMap(({ data }) => data.names));
  return entries
    .flatMap(({ type, data }) => (type === 'note' ? (data.images ?? []) : []))
    .filter((image) => !refused.has(image.name) && urls.get(image) !== null);
}

/** Puts what was said in `entries` into messages, with its images or with a word on those that are left out. */
export async function withImages(session: AgentSession, model: Model, entries: readonly JournalEntry[]): Promise<Say> {
  const wanted = sendable(session, model, entries);
  for (const image of wanted.filter((each) => !urls.has(each))) {
    const bytes = await session.kept(image.name);
    urls.set(image, bytes && `data:${image.mediaType};base64,${Buffer.from(bytes).toString('base64')}`);
  }
  return ({ text, images: attached = [] }) => {
    const images = attached.flatMap((image) => (wanted.includes(image) && urls.get(image)) || []);
    const unseen = attached.length - images.length;
    const words = unseen > 0 ? `${text}\n\n${prompt('unseen-images', { unseen })}` : text;
    return { role: 'user', text: words, ...(images.length > 0 && { images }) };
  };
}

/** Gives up the images that this model has not taken before, or else all. False if there are none. */
export async function giveUpImages(session: AgentSession, model: Model, entries: readonly JournalEntry[]) {
  const lastAnswer = entries.findLastIndex(({ type, data }) => type === 'model_call' && data.model === model.name);
  const untried = sendable(session, model, entries.slice(lastAnswer + 1));
  const names = (untried.length > 0 ? untried : sendable(session, model, entries)).map(({ name }) => name);
  if (names.length > 0) await session.record({ type: 'images_refused', data: { model: model.name, names } });
  return names.length > 0;
}
