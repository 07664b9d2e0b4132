/** What a whole clone holds beyond the repository's own objects: submodules, and the content of LFS files. */

import { Refusal } from '../../../core/errors.ts';
import { type LfsFile, type Mirror, SUBMODULE_MODE, type Submodule, type TreeEntry } from '../../../core/ports/git.ts';
import type { Source } from './source.ts';

/** The repository itself or one of its submodules, at one commit. */
export interface Part {
  mirror: Mirror;
  commit: string;
  /** Both from the top of the workspace. The repository's own `path` is empty. */
  path: string;
  gitDir: string;
  lfsFiles: LfsFile[];
  submodule: { name: string; url: string; parentGitDir: string; refs: Map<string, string> } | null;
}

/** `trusted` are the commits whose `.gitmodules` may say where to fetch from. */
type Place = Omit<Part, 'lfsFiles'> & { trusted: string[] };

const DEEPEST_NESTING = 8;

/**
 * Fetches all that a commit or tree needs onto this machine, and returns its parts, each before those inside it.
 * Throws a `Refusal` that names what cannot be had. `parent` is the commit that a tree was made from.
 */
export async function fetchParts(
  { mirror, baseSha, isPast }: Source,
  commit: string,
  { parent = commit, signal }: { parent?: string; signal?: AbortSignal } = {},
): Promise<Part[]> {
  // A branch may still have a submodule that the base has dropped since they forked.
  const fork = parent === baseSha ? null : await mirror.mergeBase(baseSha, [parent]);
  const trusted = fork ? [baseSha, fork] : [baseSha];
  const parts = await partsAt({ mirror, commit, path: '', gitDir: '.git', submodule: null, trusted }, 0, signal);
  return isPast ? parts.map(withoutRefs) : parts;
}

/** A submodule's branches and tags lead to all that has been committed to it since. */
function withoutRefs(part: Part): Part {
  return { ...part, submodule: part.submodule && { ...part.submodule, refs: new Map() } };
}

async function partsAt(place: Place, depth: number, signal: AbortSignal | undefined): Promise<Part[]> {
  const { trusted, ...part } = place;
  const { mirror, commit } = part;
  const [lfsFiles, declared] = await Promise.all([mirror.lfs.filesIn(commit), mirror.submodules(commit)]);
  await naming(part.path, () => mirror.lfs.fetch(lfsFiles, signal));

  const parts: Part[] = [{ ...part, lfsFiles }];
  const entries = declared.length > 0 ? await mirror.files(commit) : [];
  for (const link of entries.filter(({ mode }) => mode === SUBMODULE_MODE)) {
    const entry = declared.find(({ path }) => path === link.path);
    if (!entry || entry.isSkipped) continue;
    const path = part.path ? `${part.path}/${link.path}` : link.path;
    const inner = await naming(path, async () => {
      if (depth < DEEPEST_NESTING) return fetchSubmodule(place, entry, link, signal);
      throw new Refusal(`It is nested more than ${DEEPEST_NESTING} deep.`, 'Give it `update = none` in `.gitmodules`.');
    });
    parts.push(...(await partsAt({ ...inner, path }, depth + 1, signal)));
  }
  return parts;
}

async function fetchSubmodule(parent: Place, { name }: Submodule, link: TreeEntry, signal: AbortSignal | undefined) {
  for (const trustedCommit of parent.trusted) {
    const known = (await parent.mirror.submodules(trustedCommit)).find((each) => each.name === name);
    if (!known) continue;
    const mirror = parent.mirror.submodule(known.url);
    const refs = await mirror.fetchAll(link.id, signal);
    // The submodules inside it are trusted as far as the base branch's own version of it names them.
    const pinned = (await parent.mirror.files(trustedCommit)).find(({ path }) => path === known.path);
    const trusted = pinned?.mode === SUBMODULE_MODE ? [pinned.id] : [];
    for (const id of trusted) await mirror.fetchAll(id, signal);
    const submodule = { name, url: known.url, parentGitDir: parent.gitDir, refs };
    return { mirror, commit: link.id, gitDir: `${parent.gitDir}/modules/${name}`, submodule, trusted };
  }
  throw new Refusal(
    'The base branch does not have it, and Drover fetches only from URLs that the base branch names.',
    'Add the submodule to the base branch first.',
  );
}

async function naming<Result>(path: string, fetch: () => Promise<Result>): Promise<Result> {
  try {
    return await fetch();
  } catch (error) {
    if (path === '' || !(error instanceof Refusal)) throw error;
    const fix = error.fix.replaceAll('`repos[].url`', 'its URL in `.gitmodules`');
    throw new Refusal(`The submodule ${path} cannot be fetched. ${error.message}`, fix, { output: error.output });
  }
}
