import { buffer } from 'node:stream/consumers';
import { Refusal } from '../../core/errors.ts';
import {
  type FileChange,
  type LfsStore,
  type Mirror,
  type NewCommit,
  type PastCommit,
  type PlainFile,
  type Remote,
  SUBMODULE_MODE,
  type Submodule,
  type TreeEntry,
} from '../../core/ports/git.ts';
import { BareRepository, LASTING } from './bare-repository.ts';
import { createCommit } from './commits.ts';
import { history, resolveRevision } from './history.ts';
import { HostLfs } from './host-lfs.ts';
import { EMPTY_TREE, isTreePath, objectId, records } from './notation.ts';
import { describeObjects, readBlobs } from './objects.ts';
import { absorbPack, createPack } from './packs.ts';
import { mergeInScratch } from './scratch-merge.ts';
import { readSubmodules, submoduleRemote } from './submodules.ts';
import { Transfers } from './transfers.ts';
import { applyPatch, overlay } from './trees.ts';

/** Both git and JavaScript read this. A row of `=` is left out, since it also underlines headings. */
const CONFLICT_MARKER = '^(<{7}|>{7})( |$)';

const FOLDER_MODE = '040000';

export class HostMirror implements Mirror {
  readonly lfs: LfsStore;
  readonly #dir: string;
  readonly #remote: Remote;
  readonly #repository: BareRepository;
  readonly #transfers: Transfers;
  readonly #submodules = new Map<string, Mirror>();

  /** Mirrors with the same `name` share a folder. */
  constructor(dir: string, remote: Remote, name = remote.url) {
    this.#dir = dir;
    this.#remote = remote;
    this.#repository = new BareRepository(dir, name);
    this.#transfers = new Transfers(this.#repository, remote);
    this.lfs = new HostLfs(this.#repository, remote);
  }

  keepUntil(signal: AbortSignal): void {
    this.#repository.keepUntil(signal);
  }

  defaultBranch(): Promise<string> {
    return this.#transfers.defaultBranch();
  }

  fetch(branches: readonly string[], signal?: AbortSignal): Promise<(string | null)[]> {
    return this.#transfers.fetch(branches, signal);
  }

  fetchWithDefault(branch: string, signal?: AbortSignal): ReturnType<Mirror['fetchWithDefault']> {
    return this.#transfers.fetchWithDefault(branch, signal);
  }

  fetchAll(commit: string, signal?: AbortSignal): Promise<Map<string, string>> {
    return this.#transfers.fetchAll(objectId(commit), signal);
  }

  async submodules(commit: string): Promise<Submodule[]> {
    const isDeclared = (await this.listFiles(commit, '')).includes('.gitmodules');
    return isDeclared ? readSubmodules(this.#repository, commit) : [];
  }

  submodule(url: string): Mirror {
    const remote = submoduleRemote(this.#remote, url);
    // It is kept apart from the mirror that takes agents' work, so that whatever it holds has come from the remote.
    const mirror = this.#submodules.get(url) ?? new HostMirror(this.#dir, remote, `submodule ${remote.url}`);
    this.#submodules.set(url, mirror);
    return mirror;
  }

  async push(
    branch: string,
    commit: string,
    expected: string | null,
    signal?: AbortSignal,
  ): Promise<'pushed' | 'moved'> {
    if ((await this.#repository.answer(['check-ref-format', `refs/heads/${branch}`])) === null) {
      throw new Refusal(`${JSON.stringify(branch)} is not a valid branch name.`, 'Choose a name that git accepts.');
    }
    if (!(await this.has(commit))) throw new Error(`The mirror does not hold ${commit}, so it cannot push it.`);
    if (expected !== null && !(await this.isAncestor(expected, commit))) {
      throw new Refusal(
        `Pushing ${commit} would drop commits from ${branch}, and Drover never rewrites a branch.`,
        `Merge ${branch} into the work first.`,
      );
    }
    return this.#transfers.push({ branch, commit, expected, signal });
  }

  rehearsePush(branch: string, commit: string, signal?: AbortSignal): Promise<void> {
    return this.#transfers.rehearse({ branch, commit, expected: null, signal });
  }

  deleteBranch(branch: string, commit: string): Promise<boolean> {
    return this.#transfers.delete(branch, commit);
  }

  pack(want: readonly string[], have: readonly string[]): AsyncIterable<Uint8Array> {
    return createPack(this.#repository, want, have);
  }

  absorb(pack: Uint8Array): Promise<void> {
    return absorbPack(this.#repository, pack);
  }

  async has(commit: string): Promise<boolean> {
    return (await describeObjects(this.#repository, [commit])).get(commit)?.type === 'commit';
  }

  async commit(commit: NewCommit): Promise<string> {
    const id = await createCommit(this.#repository, commit);
    this.#repository.noteCommit(id, commit.tree);
    return id;
  }

  async treeOf(commit: string): Promise<string> {
    return (await this.#repository.output(['rev-parse', '--verify', `${objectId(commit)}^{tree}`], LASTING)).trim();
  }

  async isAncestor(ancestor: string, descendant: string): Promise<boolean> {
    // The mirror holds whole histories, so a commit that it lacks is no ancestor of any that it has.
    if (!(await this.has(ancestor))) return false;
    return (
      (await this.#repository.answer(['merge-base', '--is-ancestor', ancestor, objectId(descendant)], LASTING)) !== null
    );
  }

  async mergeBase(commit: string, others: readonly string[]): Promise<string | null> {
    if (others.length === 0) return null;
    return (
      (await this.#repository.answer(['merge-base', objectId(commit), ...others.map(objectId)], LASTING))?.trim() ??
      null
    );
  }

  async mergedWith(commit: string, tip: string): Promise<string[]> {
    const range = `${objectId(commit)}..${objectId(tip)}`;
    const listing = await this.#repository.output(['rev-list', '--ancestry-path', '--reverse', '--parents', range]);
    const rows = listing.split('\n').map((row) => row.split(' '));
    const onTheWay = new Set([commit, ...rows.map(([child]) => child)]);
    return rows.flatMap(([, ...parents]) => parents.filter((parent) => !onTheWay.has(parent))).slice(0, 50);
  }

  async mergeTree(ours: string, theirs: string): Promise<string | null> {
    const base = await this.mergeBase(ours, [theirs]);
    if (base === null) return null;
    if (base === ours) return this.treeOf(theirs);
    if (base === theirs) return this.treeOf(ours);
    return mergeInScratch(this.#repository, ours, theirs);
  }

  async changes(from: string, to: string): Promise<FileChange[]> {
    const raw = await this.#compare(from, to, ['-z', '--raw', '--no-abbrev', '--no-renames']);
    const entries = raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) (\w)\0([^\0]+)\0/g);
    return Array.from(entries, ([, oldMode = '', mode = '', oldId = '', id = '', status, path = '']) => ({
      path,
      before: status === 'A' ? null : { mode: oldMode, id: oldId },
      content: status === 'D' ? null : { mode, id },
    }));
  }

  async diff(from: string, to: string, path: string): Promise<string> {
    return isTreePath(path) ? this.#compare(from, to, ['--patch', '--no-renames'], [path]) : '';
  }

  patch(from: string, to: string): Promise<Buffer> {
    const args = ['diff-tree', '-r', '--binary', '--no-renames', '--ignore-submodules=none'];
    return buffer(this.#repository.stream([...args, objectId(from), objectId(to)], {}));
  }

  apply(base: string, patch: Uint8Array): Promise<string> {
    return applyPatch(this.#repository, base, patch);
  }

  overlay(base: string, files: readonly PlainFile[]): Promise<string> {
    return overlay(this.#repository, base, files);
  }

  async leftoverConflicts(tree: string, parents: readonly string[]): Promise<string[]> {
    const options = ['-z', '--name-only', '--find-renames', `-G${CONFLICT_MARKER}`];
    const sources = parents.length > 0 ? parents : [EMPTY_TREE];
    const touched = await Promise.all(sources.map(async (from) => records(await this.#compare(from, tree, options))));
    const suspects = touched.reduce((common, paths) => common.filter((path) => paths.includes(path)));

    const conflicted: string[] = [];
    for (const path of suspects) {
      const markers = await this.#markers(tree, path);
      const inherited = await Promise.all(parents.map((parent) => this.#markers(parent, path)));
      const isNew = (marker: string) => inherited.every((old) => timesIn(old, marker) < timesIn(markers, marker));
      if (markers.some(isNew)) conflicted.push(path);
    }
    return conflicted;
  }

  files(commit: string): Promise<TreeEntry[]> {
    return this.#list(['-r', this.#repository.treeish(commit)]);
  }

  archive(commit: string): AsyncIterable<Uint8Array> {
    // A bare repository has no work tree, so no attributes apply.
    const args = ['archive', '--format=tar', '--worktree-attributes', `${objectId(commit)}^{tree}`];
    return this.#repository.stream(args, { config: ['tar.umask=022'] });
  }

  async listFiles(commit: string, folder: string): Promise<string[]> {
    const name = folder.replace(/\/$/, '');
    if (name !== '' && !isTreePath(name)) return [];
    const entries = await this.#entries(commit, name === '' ? [] : [`${name}/`]);
    return entries.map(({ path }) => path);
  }

  async readFile(commit: string, path: string): Promise<string | null> {
    const [file] = isTreePath(path) ? await this.#entries(commit, [path]) : [];
    return file === undefined ? null : this.#repository.output(['cat-file', 'blob', file.id], LASTING);
  }

  async sizes(ids: readonly string[]): Promise<Map<string, number>> {
    return new Map(Array.from(await describeObjects(this.#repository, ids), ([id, { size }]) => [id, size]));
  }

  read<Item extends { id: string }>(items: readonly Item[]): AsyncIterable<[Item, Buffer]> {
    return readBlobs(this.#repository, items);
  }

  async subjects(commit: string, count: number): Promise<string[]> {
    const args = ['log', '-z', '--no-merges', '--format=%s', `--max-count=${count}`, objectId(commit), '--'];
    return records(await this.#repository.output(args, LASTING));
  }

  history(tip: string, since: string | null): AsyncIterable<PastCommit> {
    return history(this.#repository, tip, since);
  }

  resolve(revision: string): Promise<string | null> {
    return resolveRevision(this.#repository, revision);
  }

  async #compare(from: string, to: string, options: readonly string[], paths: readonly string[] = []): Promise<string> {
    const trees = [from, to].map((id) => this.#repository.treeish(id));
    const args = ['diff-tree', '-r', '--ignore-submodules=none', ...options, ...trees, '--', ...paths];
    return this.#repository.output(args, LASTING);
  }

  /** Files only: folders and submodules are left out. */
  async #entries(commit: string, paths: readonly string[]): Promise<TreeEntry[]> {
    const entries = await this.#list([this.#repository.treeish(commit), '--', ...paths]);
    return entries.filter(({ mode }) => mode !== FOLDER_MODE && mode !== SUBMODULE_MODE);
  }

  async #list(args: readonly string[]): Promise<TreeEntry[]> {
    const entries = (await this.#repository.output(['ls-tree', '-z', ...args], LASTING)).matchAll(
      /(\d+) \w+ (\w+)\t([^\0]+)\0/g,
    );
    return Array.from(entries, ([, mode = '', id = '', path = '']) => ({ path, mode, id }));
  }

  async #markers(tree: string, path: string): Promise<string[]> {
    const marker = new RegExp(CONFLICT_MARKER);
    return ((await this.readFile(tree, path)) ?? '').split(/\r?\n/).filter((line) => marker.test(line));
  }
}

function timesIn(lines: readonly string[], wanted: string): number {
  return lines.filter((line) => line === wanted).length;
}
