import { createHash, randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, rename, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { LfsFile, LfsStore, Remote } from '../../core/ports/git.ts';
import { unlessMissing } from '../../support/folder-use.ts';
import type { BareRepository } from './bare-repository.ts';
import { pointersIn, treeOfPointers } from './lfs-pointers.ts';
import { callRemote, TRANSFER_TIMEOUT_MS } from './remote-call.ts';
import { lfsFailure } from './transfer-failures.ts';

const OIDS_PER_PUSH = 500;
const NAMED_FILES = 10;

const CONFIG = [
  'lfs.storage=lfs',
  'lfs.fetchInclude=',
  'lfs.fetchExclude=',
  'lfs.fetchRecentAlways=false',
  'lfs.allowIncompletePush=false',
  'lfs.locksVerify=false',
  // Drover waits outages out by itself, and shows them meanwhile.
  'lfs.transfer.maxRetries=1',
];

/**
 * Transfers are left to this machine's git-lfs, which knows the operator's proxies and certificates, and how to sign
 * in over SSH. It would look for `.lfsconfig` in a work tree or at HEAD, and a mirror has neither.
 */
export class HostLfs implements LfsStore {
  readonly #repository: BareRepository;
  readonly #remote: Remote;

  constructor(repository: BareRepository, remote: Remote) {
    this.#repository = repository;
    this.#remote = remote;
  }

  filesIn(commit: string): Promise<LfsFile[]> {
    return pointersIn(this.#repository, commit);
  }

  async has({ oid, size }: LfsFile): Promise<boolean> {
    return (await stat(await this.#pathOf(oid)).catch(unlessMissing))?.size === size;
  }

  async fetch(files: readonly LfsFile[], signal?: AbortSignal): Promise<void> {
    const wanted = await this.#lacking(files);
    if (wanted.length === 0) return;
    const tree = await this.#repository.withScratch((scratch) => treeOfPointers(this.#repository, wanted, scratch));
    const { output } = await this.#run(['fetch', 'origin', tree], signal);
    const missing = await this.#lacking(wanted);
    if (missing.length === 0) return;
    const message = `These LFS files cannot be had from ${this.#remote.url}: ${pathsOf(missing)}.`;
    const fix = 'Upload them with `git lfs push --all` from a clone that has them.';
    throw lfsFailure(this.#remote.url, { message, fix }, output);
  }

  async *read({ oid }: LfsFile): AsyncGenerator<Uint8Array> {
    yield* createReadStream(await this.#pathOf(oid));
  }

  async add(content: Uint8Array): Promise<void> {
    const path = await this.#pathOf(createHash('sha256').update(content).digest('hex'));
    await mkdir(dirname(path), { recursive: true });
    await this.#repository.withScratch(async (scratch) => {
      await writeFile(join(scratch, 'object'), content, { flush: true });
      await rename(join(scratch, 'object'), path);
    });
  }

  async push(files: readonly LfsFile[], signal?: AbortSignal): Promise<void> {
    for (let from = 0; from < files.length; from += OIDS_PER_PUSH) {
      const some = files.slice(from, from + OIDS_PER_PUSH);
      const { ok, output } = await this.#run(['push', '--object-id', 'origin', ...some.map(({ oid }) => oid)], signal);
      if (ok) continue;
      const message = `These LFS files could not be uploaded to ${this.#remote.url}: ${pathsOf(some)}.`;
      const fix = 'See that the repository has LFS switched on, with room left, and that Drover may write to it.';
      throw lfsFailure(this.#remote.url, { message, fix }, output);
    }
  }

  async #lacking(files: readonly LfsFile[]): Promise<LfsFile[]> {
    const lacking: LfsFile[] = [];
    for (const file of files) if (!(await this.has(file))) lacking.push(file);
    return lacking;
  }

  async #pathOf(oid: string): Promise<string> {
    return join(await this.#repository.open(), 'lfs', 'objects', oid.slice(0, 2), oid.slice(2, 4), oid);
  }

  #run(args: readonly string[], signal: AbortSignal | undefined): Promise<{ ok: boolean; output: string }> {
    return this.#repository.withScratch(async (scratch) => {
      const { result, redact } = await callRemote(this.#repository, this.#remote, {
        args: ['lfs', ...args],
        setup: () => ({
          config: [...CONFIG, `remote.origin.url=${this.#remote.url}`],
          // For as long as it is given a login that the server refuses, git-lfs tries it again.
          env: { DROVER_GIT_REFUSED: join(scratch, randomUUID()) },
        }),
        cwd: dirname(scratch),
        timeoutMs: TRANSFER_TIMEOUT_MS,
        signal,
      });
      return { ok: result.status === 0, output: redact(`${result.stderr}\n${result.stdout}`) };
    });
  }
}

function pathsOf(files: readonly LfsFile[]): string {
  const named = files.slice(0, NAMED_FILES).map(({ path }) => path);
  return named.join(', ') + (files.length > named.length ? ` and ${files.length - named.length} more` : '');
}
