import type { Mirror } from '../../../core/ports/git.ts';
import type { ApprovalRequest } from '../../../core/run/outcome.ts';
import { plural } from '../../../core/text/format.ts';
import { wholeLines } from '../../../core/text/whole-lines.ts';
import type { Candidate } from './candidate.ts';

const SHOWN_CHARACTERS = 20_000;

/** What a person is asked to approve, since nothing is pushed for them to read. Empty if it may hold a secret. */
export async function diffToApprove(
  mirror: Mirror,
  { changes, parents: [parent = ''] }: Candidate,
  sha: string,
  requests: readonly ApprovalRequest[],
): Promise<string> {
  if (requests.some(({ grant }) => grant.startsWith('secret '))) return '';
  const isForAll = requests.some(({ action }) => action === 'push');
  const paths = changes
    .map(({ path }) => path)
    .filter((path) => isForAll || requests.some(({ grant }) => grant.endsWith(` ${path}`)));
  let diff = '';
  for (const [index, path] of paths.entries()) {
    diff += await mirror.diff(parent, sha, path);
    if (diff.length <= SHOWN_CHARACTERS) continue;
    const rest = `the rest of this file, and ${plural(paths.length - index - 1, 'more file')}`;
    return `${wholeLines(diff, SHOWN_CHARACTERS)}[Not shown: ${rest}. The run's trace has each step's changes.]\n`;
  }
  return diff;
}
