/** What the agent gets beside people's words: the images in them, and the issues that are linked to its own. */

import { isAllowed } from '../issue.ts';
import type { ImageRef, Note } from '../run/journal.ts';
import type { Settings } from '../settings.ts';
import { imageAddresses, paragraphs } from '../text/markdown.ts';
import { IMAGES_NOTE, relativesNote } from '../text/notes.ts';
import { briefOf, type Draft, digest } from './draft.ts';
import { LONGEST_TEXT, MOST_IMAGES } from './limits.ts';
import { screen } from './screen.ts';
import type { Task, TaskRecord } from './task.ts';
import { withheldOf } from './withheld.ts';

function newImagesIn(texts: readonly string[], task: Task | null): string[] {
  const known = task?.heard.images ?? [];
  const addresses = new Set(texts.filter(({ length }) => length <= LONGEST_TEXT).flatMap(imageAddresses));
  return [...addresses].filter((address) => !known.includes(digest(address))).slice(0, MOST_IMAGES - known.length);
}

export function mustKnowRelatives({ task, issue }: TaskRecord): boolean {
  return task === null && !issue.isDirect;
}

/** The addresses of the images in all that the next decision will pass on to the agent. */
export function imagesToFetch(record: TaskRecord, settings: Settings): string[] {
  const { task, incoming } = record;
  const { issue } = screen(record, settings);
  if (issue.isDirect) return [];
  const comments = incoming.flatMap((each) =>
    each.source === 'issue' && isAllowed(each.comment.author, settings.permissions.people) ? each.comment.body : [],
  );
  return newImagesIn([...(briefOf(issue) === task?.brief ? [] : [issue.description]), ...comments], task);
}

/** A person's note, with those images in `source` that the agent has not had. */
export function illustrated({ task, facts }: Draft, text: string, source: string): Note {
  const images: ImageRef[] = [];
  const problems: string[] = [];
  for (const address of facts.images?.size ? newImagesIn([source], task) : []) {
    const image = facts.images?.get(address);
    if (!image) continue;
    task.heard.images.push(digest(address));
    if ('problem' in image) problems.push(`[The image ${address} cannot be shown. ${image.problem}]`);
    else images.push(image);
  }
  return { from: 'person', text: paragraphs(text, ...problems), ...(images.length > 0 && { images }) };
}

/** For an agent that has not started, and will get the description itself in its prompt. */
export function tellBackground(draft: Draft): void {
  const { relatives = [], issue } = draft.facts;
  const note = illustrated(draft, IMAGES_NOTE, issue.description);
  if (note.images || note.text !== IMAGES_NOTE) draft.tell(note);
  // Nobody has vouched for a linked issue, and its author can rewrite it at any time.
  const { people } = draft.settings.permissions;
  const trusted = relatives.filter(({ writers = [] }) => writers.every((writer) => isAllowed(writer, people)));
  const others = relatives.filter((relative) => !trusted.includes(relative));
  if (trusted.length > 0) draft.tell({ from: 'drover', text: relativesNote(trusted) });
  if (others.length > 0) withheldOf(draft.task).relatives = others.map(({ identifier }) => identifier);
}
