/** How git spells ids, paths and lists. */

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

export function isObjectId(text: string): boolean {
  return /^[0-9a-f]{40}$/.test(text);
}

/** Lets only a full id through, so that git cannot read the text as an option or a revision expression. */
export function objectId(text: string): string {
  if (!isObjectId(text)) throw new Error(`${JSON.stringify(text)} is not a full git object id.`);
  return text;
}

/** Whether a tree could hold this path. Git would resolve or reject the others, rather than find nothing. */
export function isTreePath(path: string): boolean {
  return !path.includes('\0') && path.split('/').every((part) => !['', '.', '..'].includes(part));
}

export function records(nullTerminated: string): string[] {
  return nullTerminated.split('\0').slice(0, -1);
}

export function asLines(items: readonly string[]): string {
  return items.map((item) => `${item}\n`).join('');
}
