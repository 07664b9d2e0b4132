import type { PlainFile } from '../ports/git.ts';
import type { Check, RepoSettings } from '../settings.ts';

/** Where a case's work starts. `Git.standalone` turns `files` into a URL and a commit. */
export type CaseStart = { url: string; commit: string } | { files: PlainFile[] };

/** One task with a known way to tell success: a folder with a `CASE.md`. */
export interface EvalCase {
  /** The folder's name. */
  id: string;
  /** Changes with anything that a trial depends on, and so not with the folder's place or the reference solution. */
  hash: string;
  instruction: string;
  start: CaseStart;
  /** Null leaves these to the workflow: see `repoOfCase`. */
  setup: string | null;
  setupInputs: string[] | null;
  /** The agent sees neither the checks nor the hidden files, which `Mirror.overlay` lays over its result first. */
  checks: Check[];
  hidden: PlainFile[];
  /** A patch that makes the checks pass. */
  solution: Uint8Array | null;
}

export interface Suite {
  name: string;
  /** An absolute path. */
  folder: string;
  /** In order of id. */
  cases: EvalCase[];
}

/**
 * The repository at `url` as a case uses it. The workflow's entry for it, if there is one, gives the address to fetch
 * from, the credentials, the default setup and the checks that an agent may see. The hidden checks are not in it.
 */
export function repoOfCase(
  { setup, setupInputs }: Pick<EvalCase, 'setup' | 'setupInputs'>,
  url: string,
  repos: readonly RepoSettings[],
): RepoSettings {
  const entry = entryFor(url, repos);
  return {
    ...(entry ?? { url, login: null, labels: [], forge: { kind: 'local' }, base: null, checks: [] }),
    setup: setup ?? entry?.setup ?? null,
    // The workflow's inputs say nothing of what another command reads.
    setupInputs: setupInputs ?? (setup === null ? (entry?.setupInputs ?? null) : null),
  };
}

/** A suite is shared between people, and some of them reach the same repository over SSH and others over HTTPS. */
export function entryFor(url: string, repos: readonly RepoSettings[]): RepoSettings | undefined {
  return repos.find((repo) => repo.url === url) ?? repos.find((repo) => placeOf(repo.url) === placeOf(url));
}

function placeOf(url: string): string {
  if (url.startsWith('/')) return url;
  return url
    .toLowerCase()
    .replace(/^(?:[^/@]+@)?([^/:]+):(?!\/\/)\/?/, '$1/')
    .replace(/^[\w+.-]+:\/\/(?:[^/@]+@)?/, '')
    .replace(/(\.git)?\/*$/, '');
}
