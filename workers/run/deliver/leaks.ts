/** The secrets that a commit would add. What is reported says where they are, and never what. */

import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { FileChange, Mirror } from '../../../core/ports/git.ts';
import type { Suspect } from '../../../core/run/policy.ts';
import type { Redact } from '../../../support/redact.ts';
import { type Candidate, newContentIn } from './candidate.ts';
import { holdsKnownSecret, lookalikesIn } from './secret-scan.ts';

/** Git takes a file for binary if it has a null byte this near its start. */
const SNIFFED_BYTES = 8_000;
/** Enough for a person to see what a file is. */
const PLACES_IN_A_FILE = 10;
/** The most that is read of earlier versions, to tell what was there already. */
const HISTORY_BYTES = 64 * 2 ** 20;

/** Any kind of secret in the agent's words or in the names of its new files. These can always be put another way. */
export async function leaksInNames(changes: readonly FileChange[], words: string, redact: Redact): Promise<string[]> {
  const names = changes.flatMap(({ path, before }) => (before ? [] : path)).join('\n');
  const places = { 'The name of a new file': names, 'What was given to `finish`': words };
  const found: string[] = [];
  for (const [place, text] of Object.entries(places)) {
    if ((await holdsKnownSecret(text, redact)) || (await lookalikesIn(text)).length > 0) found.push(place);
  }
  return found;
}

/** `leaks` are the paths that add one of Drover's own secrets. */
export async function leaksInFiles(mirror: Mirror, candidate: Candidate, redact: Redact) {
  const leaks: string[] = [];
  const suspects: Suspect[] = [];
  let history: Promise<string> | undefined;
  const earlierText = () => {
    history ??= earlierVersions(mirror, candidate);
    return history;
  };

  for await (const { path, id, bytes } of newVersions(mirror, candidate)) {
    const text = bytes.toString();
    if ((await holdsKnownSecret(text, redact)) && (await addsKnownSecret(text, await earlierText(), redact))) {
      leaks.push(path);
    } else if (!bytes.subarray(0, SNIFFED_BYTES).includes(0)) {
      const found = await newLookalikes(text, path, earlierText);
      suspects.push(...found.map((place) => ({ ...place, path, id })));
    }
  }
  return { leaks, suspects };
}

async function newLookalikes(text: string, path: string, earlierText: () => Promise<string>) {
  const places: Pick<Suspect, 'kind' | 'line'>[] = [];
  for (const { kind, text: secret } of await lookalikesIn(text, posix.basename(path))) {
    if ((await earlierText()).includes(secret)) continue;
    places.push({ kind, line: text.slice(0, text.indexOf(secret)).split('\n').length });
    if (places.length === PLACES_IN_A_FILE) break;
  }
  return places;
}

/** A secret of several lines may share some of them with what was there, as two private keys do. */
async function addsKnownSecret(text: string, earlier: string, redact: Redact): Promise<boolean> {
  const known = new Set(earlier.split(/\r?\n/));
  const added = text.split(/\r?\n/).filter((line) => !known.has(line));
  return (await holdsKnownSecret(added.join('\n'), redact)) || !(await holdsKnownSecret(earlier, redact));
}

async function* newVersions(mirror: Mirror, candidate: Candidate) {
  for await (const [{ lfsFile, ...file }, stored] of mirror.read(newContentIn(candidate))) {
    // An object that the sandbox did not have is on the remote already, or nowhere.
    const isHere = lfsFile && (await mirror.lfs.has(lfsFile));
    yield { ...file, bytes: isHere ? await buffer(mirror.lfs.read(lfsFile)) : stored };
  }
}

/** The changed files as each parent has them, all together, so that what only moves between files is not added. */
async function earlierVersions(mirror: Mirror, { tree, parents, changes }: Candidate): Promise<string> {
  const paths = new Set(changes.map(({ path }) => path));
  const fromParents = await Promise.all(parents.map((parent) => mirror.changes(parent, tree)));
  const versions = fromParents.flat().flatMap(({ path, before }) => (before && paths.has(path) ? before.id : []));
  const readable: { id: string }[] = [];
  let room = HISTORY_BYTES;
  for (const [id, size] of await mirror.sizes(versions)) {
    if (size > room) continue;
    room -= size;
    readable.push({ id });
  }
  const texts: string[] = [];
  for await (const [, bytes] of mirror.read(readable)) texts.push(bytes.toString());
  return texts.join('\n');
}
