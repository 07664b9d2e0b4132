/** A task from the command line. It is an ordinary one, but for having no card and no pull request. */

import { randomInt, randomUUID } from 'node:crypto';
import { Misconfiguration, Refusal } from '../../core/errors.ts';
import { type Issue, OPERATOR } from '../../core/issue.ts';
import type { StoredTask } from '../../core/ports/store.ts';
import type { Settings } from '../../core/settings.ts';
import { chooseAgent, chooseRepo } from '../../core/task/choices.ts';
import { directIssue } from '../../core/task/direct-issue.ts';
import { isLive, newTask } from '../../core/task/task.ts';
import { type Command, readComment } from '../../core/text/commands.ts';
import type { ControlParts } from '../control-parts.ts';

type Parts = Pick<ControlParts, 'store' | 'clock' | 'workflow'>;

/** No board's identifiers have this form. A count would start again with a new store, and meet its old branches. */
async function freeIdentifier({ store }: Parts): Promise<string> {
  for (let digits = 4; ; digits++) {
    const identifier = `run_${randomInt(10 ** (digits - 1), 10 ** digits)}`;
    if ((await store.idOf(identifier)) === null) return identifier;
  }
}

/** They cannot be changed afterwards, as a card's can. */
function refuseUnusableLabels(issue: Issue, settings: Settings): void {
  try {
    chooseRepo(issue, settings.repos);
    chooseAgent(newTask(''), issue, settings);
  } catch (error) {
    throw error instanceof Refusal
      ? new Misconfiguration(error.message, `${error.fix} Labels are given with --label.`)
      : error;
  }
}

/** Returns its id. */
export async function fileDirectTask(parts: Parts, text: string, labels: string[]): Promise<string> {
  const id = randomUUID();
  const issue = directIssue({ id, identifier: await freeIdentifier(parts), labels }, text, parts.clock.now());
  refuseUnusableLabels(issue, parts.workflow.current.settings);
  await parts.store.observe(id, { issue });
  return id;
}

async function findDirectTask({ store }: Parts, identifier: string): Promise<StoredTask> {
  const id = await store.idOf(identifier);
  const stored = id === null ? null : await store.load(id);
  if (stored?.issue.isDirect) return stored;
  throw new Misconfiguration(
    stored ? `${identifier} is on the board.` : `There is no task ${identifier}.`,
    stored ? 'Comment on it there.' : 'Give a name that `drover run` printed, with the same workflow and --data-dir.',
  );
}

/** What had happened to a task before this command came to it: the runs that were over, and the last reply's number. */
export interface Past {
  runs: readonly string[];
  reply: number;
}

export const NO_PAST: Past = { runs: [], reply: 0 };

/** Asking after a task, stopping it or mistyping a command must not spend anything. */
function asksForWork(words: string): boolean {
  const { commands, hasProse } = readComment(words);
  const names = commands.map(({ name }) => name);
  return !names.includes('stop') && (hasProse || names.some((name) => name !== 'status'));
}

/** `words` may be empty. */
export async function continueDirectTask(parts: Parts, identifier: string, words: string) {
  const { issue, task } = await findDirectTask(parts, identifier);
  if (words !== '') await say(parts, issue.id, words);
  // Words alone start only a task that waits for them. Without any, finished work has nothing to go on with.
  const needsStart = task && (words === '' ? task.state.phase !== 'done' : !isLive(task) && asksForWork(words));
  if (needsStart) await order(parts, issue.id, { name: 'retry' });
  const runs = task?.runs.filter((id) => id !== task.run?.id) ?? [];
  return { taskId: issue.id, past: { runs, reply: task?.replies?.at(-1)?.number ?? 0 } };
}

/** As a comment on an issue would, so it may hold commands too. */
export async function say({ store, clock }: Parts, taskId: string, body: string): Promise<void> {
  const comment = {
    id: randomUUID(),
    issueId: taskId,
    author: OPERATOR,
    body,
    repliesToDrover: false,
    createdAt: clock.now(),
  };
  await store.observe(taskId, { said: [{ source: 'issue', comment }] });
}

export async function order({ store }: Parts, taskId: string, command: Command): Promise<void> {
  await store.observe(taskId, { said: [{ source: 'api', id: randomUUID(), command }] });
}
