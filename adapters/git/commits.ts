import type { NewCommit } from '../../core/ports/git.ts';
import type { BareRepository } from './bare-repository.ts';
import { objectId } from './notation.ts';
import { readSigningKey } from './signing.ts';

export async function createCommit(repository: BareRepository, commit: NewCommit): Promise<string> {
  const unsigned = await createUnsigned(repository, commit);
  if (!commit.signingKey) return unsigned;

  const sign = await readSigningKey(commit.signingKey);
  const text = await repository.output(['cat-file', 'commit', unsigned]);
  const end = text.indexOf('\n\n');
  const input = `${text.slice(0, end)}\ngpgsig ${sign(text).replaceAll('\n', '\n ')}${text.slice(end)}`;
  return (await repository.output(['hash-object', '-t', 'commit', '-w', '--stdin'], { input })).trim();
}

async function createUnsigned(repository: BareRepository, { tree, parents, message, author, at }: NewCommit) {
  const date = `@${Math.floor(at / 1000)} +0000`;
  const env = {
    GIT_AUTHOR_NAME: author.name,
    GIT_AUTHOR_EMAIL: author.email,
    GIT_AUTHOR_DATE: date,
    GIT_COMMITTER_NAME: author.name,
    GIT_COMMITTER_EMAIL: author.email,
    GIT_COMMITTER_DATE: date,
  };
  const args = ['commit-tree', ...parents.flatMap((parent) => ['-p', objectId(parent)]), objectId(tree)];
  const input = `${message.replaceAll('\0', '').trimEnd()}\n`;
  return (await repository.output(args, { env, input })).trim();
}
