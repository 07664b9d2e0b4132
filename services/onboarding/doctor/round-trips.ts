/** The checks that write. Whatever they may have made is removed, even if they never learnt that it was made. */

import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { messageOf, Refusal } from '../../../core/errors.ts';
import { type Columns, type Issue, ROLES, sameName } from '../../../core/issue.ts';
import type { Board } from '../../../core/ports/board.ts';
import { isCommanding } from '../../../core/task/position.ts';
import { type Examination, type Finding, wentWell } from './examination.ts';
import type { DoctorParts } from './parts.ts';
import { type Reached, scratchBranch } from './repository.ts';

const TITLE = 'Drover doctor: a test, safe to delete';
const BODY = '`drover doctor --live` made this to prove that Drover can write here.';
const FEED_TRIES = 20;
const FEED_PAUSE_MS = 1_000;

/** A name may have two roles, and is left out if either would start, merge or end work. */
export function harmlessColumns(columns: Columns): string[] {
  const named = (commanding: boolean) =>
    ROLES.filter((role) => isCommanding(role) === commanding).flatMap((role) => columns[role] ?? []);
  return [...new Set(named(false))].filter((column) => !named(true).some((other) => sameName(other, column)));
}

function leftBehind(what: string, fix: string) {
  return (error: unknown): never => {
    throw new Refusal(`${what} may be left behind. ${messageOf(error)}`, fix);
  };
}

export async function boardRoundTrip(exam: Examination, parts: DoctorParts, board: Finding): Promise<void> {
  const id = randomUUID();
  const repository = parts.settings.repos.flatMap(({ forge }) => (forge.kind === 'local' ? [] : forge.repo))[0];
  const columns = harmlessColumns(parts.settings.tracker.columns);
  exam.heading(`Live: an issue called "${TITLE}" will be filed, commented on, moved and deleted`);
  const [filed, scratch] = await exam.obtain('File an issue', { needs: [board], kind: 'write' }, async () => {
    const { cursor } = await parts.board().poll(null, []);
    const issue = await parts.board().fileScratch({ id, title: TITLE, description: BODY, repository });
    return [{ issue, cursor }, `${issue.identifier} is in ${issue.column}.`];
  });
  await exam.check('Comment', { needs: [filed], kind: 'write' }, async () => {
    await parts.board().ensureComment(scratch().issue.id, 'doctor', 'A comment.');
    await parts.board().ensureComment(scratch().issue.id, 'doctor', 'A comment, edited.');
    return 'It was written and edited.';
  });
  const [moved, latest] = await exam.obtain('Move', { needs: [filed], kind: 'write' }, async () => {
    let { issue } = scratch();
    for (const column of columns) issue = await parts.board().ensureColumn(issue.id, column);
    return [
      issue,
      columns.length > 0 ? `It went through ${columns.join(', ')}.` : 'Drover has no column to move it to.',
    ];
  });
  await exam.check('Poll', { needs: [moved] }, (signal) =>
    seeInFeed(parts.board(), scratch().cursor, latest(), signal),
  );
  if (filed.status === 'skipped') return;

  const name = wentWell(filed) ? scratch().issue.identifier : `The issue "${TITLE}"`;
  await exam.check('Delete the issue', { kind: 'undo' }, async () => {
    try {
      await parts.board().ensureRemoved(id, repository);
    } catch (error) {
      // A key that may only read has filed nothing, and is refused this too.
      const mayExist =
        wentWell(filed) ||
        (await parts
          .board()
          .issue(id)
          .then(Boolean, () => true));
      if (mayExist) leftBehind(name, 'Delete it on the board.')(error);
    }
    const left = wentWell(filed) && (await parts.board().issue(scratch().issue.id));
    return left ? `${name} is closed, since Drover may not delete issues.` : `${name} is not on the board.`;
  });
}

async function seeInFeed(board: Board, since: string, { id, column }: Issue, signal: AbortSignal): Promise<string> {
  for (let tries = 0, cursor = since; tries < FEED_TRIES; tries++) {
    const changes = await board.poll(cursor, []);
    if (changes.issues.some((issue) => issue.id === id && issue.column === column)) {
      return `The feed of changes shows it in ${column}.`;
    }
    cursor = changes.cursor;
    await setTimeout(FEED_PAUSE_MS, undefined, { signal });
  }
  throw new Refusal(
    `The feed of changes never showed it in ${column}, so Drover may miss people's moves.`,
    'See whether an automation moves new issues, or takes them out of the scope in `tracker.provider`.',
  );
}

export async function forgeRoundTrip(exam: Examination, parts: DoctorParts, reached: Reached, key: Finding[]) {
  const { repo, head } = reached;
  const { author, signingKey } = parts.settings.delivery;
  const [mirror, branch, hasPulls] = [parts.mirror(repo), scratchBranch(), repo.forge.kind !== 'local'];
  const pullToo = hasPulls ? ', and a draft pull request opened and closed' : '';
  exam.heading(`Live: the branch ${branch} will be pushed to ${repo.url} and deleted${pullToo}`);

  let commit: string | undefined;
  const pushed = await exam.check(
    'Push a branch',
    { needs: [...reached.needs, ...key], kind: 'write' },
    async (signal) => {
      const { baseSha } = head();
      commit = await mirror.commit({
        tree: await mirror.treeOf(baseSha),
        parents: [baseSha],
        message: `${TITLE} [skip ci]\n`,
        author,
        at: Date.now(),
        signingKey: signingKey && parts.secrets.require(signingKey),
      });
      if ((await mirror.push(branch, commit, null, signal)) === 'moved') {
        throw new Refusal(`There is a branch ${branch} already.`, 'Try again.');
      }
      return `The remote took ${signingKey ? 'a signed' : 'an'} empty commit.`;
    },
  );
  if (hasPulls) await pullRoundTrip(exam, parts, reached, branch, pushed);

  const made = commit;
  if (made === undefined) return;
  await exam.check('Delete the branch', { kind: 'undo' }, async () => {
    const complain = leftBehind(`The branch ${branch}`, `Delete it in ${repo.url}.`);
    if (!(await mirror.deleteBranch(branch, made).catch(complain))) complain('Someone else has pushed to it.');
    return `${branch} is not on the remote.`;
  });
}

/** One whose reply was lost has no number to close it by. The forge closes it when its branch is deleted. */
async function pullRoundTrip(exam: Examination, parts: DoctorParts, reached: Reached, branch: string, pushed: Finding) {
  const { repo, head } = reached;
  const [opened, pull] = await exam.obtain('Open pull request', { needs: [pushed], kind: 'write' }, async () => {
    const content = { branch, base: head().base, title: TITLE, body: BODY, section: '', draft: true };
    const made = await parts.forge(repo).ensurePullRequest(content);
    return [made, made.url];
  });
  if (!wentWell(opened)) return;
  await exam.check('Close pull request', { kind: 'undo' }, async () => {
    const { number, url } = pull();
    await parts
      .forge(repo)
      .ensureClosed(number)
      .catch(leftBehind(`The open pull request ${url}`, 'Close it.'));
    return `#${number} is closed. The forge keeps it, as it does all pull requests.`;
  });
}
