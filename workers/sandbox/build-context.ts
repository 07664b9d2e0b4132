import type { Readable } from 'node:stream';
import { Refusal } from '../../core/errors.ts';
import type { BuildContext } from '../../core/ports/sandboxes.ts';
import { filterArchive } from './archives.ts';

const IGNORE_FILE = '.dockerignore';

/** The files of the base that the Dockerfile may use. The engine leaves it to its clients to apply `.dockerignore`. */
export async function buildContext({ mirror, baseSha }: BuildContext, dockerfile: string): Promise<Readable> {
  if ((await mirror.readFile(baseSha, dockerfile)) === null) {
    throw new Refusal(
      `The base branch has no file ${dockerfile}.`,
      'Commit it there, or correct `sandbox.image`, whose path starts at the top of the repository.',
    );
  }
  const rules =
    (await mirror.readFile(baseSha, dockerfile + IGNORE_FILE)) ?? (await mirror.readFile(baseSha, IGNORE_FILE));
  // Its types describe a default export that it does not have.
  const dockerignore = (await import('@balena/dockerignore'))
    .default as unknown as typeof import('@balena/dockerignore').default;
  const ignored = dockerignore({ ignorecase: false }).add(rules ?? '');
  // The engine needs these two, and itself keeps them out of the image if they are ignored.
  const isWanted = (path: string) => path === dockerfile || path === IGNORE_FILE || !ignored.ignores(path);
  return filterArchive(mirror.archive(baseSha), isWanted);
}
