import { Refusal } from '../../../core/errors.ts';
import type { Mirror } from '../../../core/ports/git.ts';
import type { Work } from '../../../core/task/task.ts';
import { shortSha } from '../../../core/text/format.ts';

/**
 * Fetches a task's work, people's commits on its pull request included. `base` is the last commit of the base branch
 * that it holds, so all that differs from there is the task's own.
 */
export async function fetchWork(
  mirror: Mirror,
  pushed: NonNullable<Work['pushed']>,
  pull: Work['pull'],
  signal: AbortSignal,
): Promise<{ base: string; head: string }> {
  const head = pull?.headSha ?? pushed.sha;
  const [tip] = await mirror.fetch([pushed.base], signal);
  if (!(await mirror.has(head))) await mirror.fetchAll(head, signal);

  const base = await mirror.mergeBase(head, await commitsOfBase(mirror, pushed, head, tip ?? null));
  if (base !== null && base !== head) return { base, head };
  throw new Refusal(
    `Drover cannot tell where the work at ${shortSha(head)} began.`,
    'Use `drover eval mine` on the commits that it was merged as.',
  );
}

/** Commits of the base branch from before it took the work in. */
async function commitsOfBase(mirror: Mirror, pushed: NonNullable<Work['pushed']>, head: string, tip: string | null) {
  if (tip !== null && !(await mirror.isAncestor(head, tip))) return [tip];
  const deliveries = pushed.summaries.map(({ sha }) => sha);
  const sides = [`${deliveries[0]}^`, ...[...deliveries, head].map((sha) => `${sha}^2`)];
  const found = await Promise.all(sides.map((side) => mirror.resolve(side)));
  return [...found.filter((sha) => sha !== null), ...(tip === null ? [] : await mirror.mergedWith(head, tip))];
}
