/**
 * Measures what people did to a pull request. It compares what the branch added to its base before and after they
 * had it, and not their commits one by one. So a merge of the base or a rebase counts for nothing, and an amended
 * commit for what it changed. A line is known by its text alone, so one that only moves is not changed.
 */

import { type FileChange, type Mirror, SUBMODULE_MODE } from '../../core/ports/git.ts';
import type { Attempt, Edit, PeoplesLines } from '../../core/task/history.ts';

const LARGEST_READ = 2 * 2 ** 20;

/** For each line, how many more times it is there than before. */
type Balance = Map<string, number>;

function add(balance: Balance, line: string, amount: number): void {
  balance.set(line, (balance.get(line) ?? 0) + amount);
}

/** Null if the branch has nothing in common with the base. Throws a `Refusal` for a commit that the remote has lost. */
export async function peoplesLines(
  mirror: Mirror,
  { edits, base }: Attempt,
  signal?: AbortSignal,
): Promise<PeoplesLines | null> {
  const [tip = null] = base ? await mirror.fetch([base.branch], signal) : [];
  // A forge keeps a pull request's commits when its branch is deleted, and gives them to whoever names them.
  for (const commit of edits.flatMap(({ from, to }) => [to, from])) {
    if (!(await mirror.has(commit))) await mirror.fetchAll(commit, signal);
  }
  const bases = await basesBeforeMerge(mirror, edits, base?.sha ?? null, tip);
  const [byPeople, byAgent]: [Balance, Balance] = [new Map(), new Map()];
  for (const { from, to } of edits) {
    const [before, after] = [await balanceOf(mirror, from, bases), await balanceOf(mirror, to, bases)];
    if (!before || !after) return null;
    for (const [line, amount] of before) {
      byAgent.set(line, Math.max(byAgent.get(line) ?? 0, amount - (byPeople.get(line) ?? 0)));
      add(byPeople, line, -amount);
    }
    for (const [line, amount] of after) add(byPeople, line, amount);
  }
  const lines = { rewritten: 0, changed: 0 };
  for (const [line, amount] of byPeople) {
    lines.changed += Math.abs(amount);
    lines.rewritten += Math.max(0, Math.min(-amount, byAgent.get(line) ?? 0));
  }
  return lines;
}

/** Commits of the base that hold none of the branch. After a squash its tip is one, and after a merge it is not. */
async function basesBeforeMerge(mirror: Mirror, edits: readonly Edit[], lastSeen: string | null, tip: string | null) {
  const bases = lastSeen && (await mirror.has(lastSeen)) ? [lastSeen] : [];
  const last = edits.at(-1);
  if (!last || !tip) return bases;
  const start = (await mirror.isAncestor(last.from, last.to)) ? last.from : last.to;
  return [...bases, ...((await mirror.isAncestor(start, tip)) ? await mirror.mergedWith(start, tip) : [tip])];
}

async function balanceOf(mirror: Mirror, head: string, bases: readonly string[]): Promise<Balance | null> {
  const fork = await mirror.mergeBase(head, bases);
  if (fork === null) return null;
  const files = (await mirror.changes(fork, head)).map(versionsOf);
  const sizes = await mirror.sizes(files.flat().map(({ id }) => id));
  const readable = files.filter((versions) => versions.every(({ id }) => (sizes.get(id) ?? 0) <= LARGEST_READ));
  const balance: Balance = new Map();
  for await (const [{ sign }, bytes] of mirror.read(readable.flat())) {
    const lines = bytes.includes(0) ? [] : bytes.toString('latin1').split(/\r?\n/);
    for (const line of lines) if (line.trim() !== '') add(balance, line, sign);
  }
  return balance;
}

function versionsOf({ before, content }: FileChange): { id: string; sign: number }[] {
  const versions = [before && { ...before, sign: -1 }, content && { ...content, sign: 1 }];
  return versions.flatMap((version) => (version && version.mode !== SUBMODULE_MODE ? version : []));
}
