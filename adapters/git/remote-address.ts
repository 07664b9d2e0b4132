import { isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The folder that a remote's URL names, or null if it is reached over a network. */
export function localPathOf(url: string): string | null {
  if (url.startsWith('file:///')) return fileURLToPath(url);
  return isAbsolute(url) ? url : null;
}

/** A remote, as the subject of a sentence. */
export function serviceAt(url: string): string {
  return `The repository at ${url}`;
}
