import type { PastCommit } from '../../core/ports/git.ts';
import type { BareRepository } from './bare-repository.ts';
import { objectId, records } from './notation.ts';

const PAGE = 500;

export async function resolveRevision(repository: BareRepository, revision: string): Promise<string | null> {
  if (!/^[0-9a-f]{4,40}([~^]\d*)*$/i.test(revision)) return null;
  return (await repository.answer(['rev-parse', '--verify', '--quiet', `${revision}^{commit}`]))?.trim() ?? null;
}

/** A page at a time, so that no git is left running while the reader works on a commit. */
export async function* history(
  repository: BareRepository,
  tip: string,
  since: string | null,
): AsyncGenerator<PastCommit> {
  const range = [objectId(tip), ...(since === null ? [] : [`^${objectId(since)}`])];
  for (let skipped = 0; ; skipped += PAGE) {
    const options = ['-z', '--no-merges', '--format=%H %P%n%B', `--skip=${skipped}`, `--max-count=${PAGE}`];
    const page = records(await repository.output(['log', ...options, ...range, '--']));
    for (const record of page) {
      const [, id = '', parent, message = ''] = /^(\w+) (\w*)\n(.*)$/s.exec(record) ?? [];
      yield { id, parent: parent || null, message };
    }
    if (page.length < PAGE) return;
  }
}
