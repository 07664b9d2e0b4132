import { type PlanStep, verificationOf } from '../run/outcome.ts';
import type { Settings } from '../settings.ts';
import { limitsOf } from '../task/choices.ts';
import type { Phase, Task, TaskRecord } from '../task/task.ts';
import { MOST_WITHHELD } from '../task/withheld.ts';
import { count, dollars, plural, shortSha, utcMinute } from './format.ts';
import { codeBlock, codeSpan, inertLine, paragraphs } from './markdown.ts';
import { standingOf } from './standing.ts';

const PHASES: Record<Phase, string> = {
  queued: 'Queued',
  running: 'Running',
  waiting: 'Waiting for a person',
  review: 'In review',
  merging: 'Merging',
  stopped: 'Stopped',
  done: 'Done',
  canceled: 'Canceled',
};

const VERIFICATIONS = { passed: 'checks passed', failed: 'checks failed', not_run: 'not verified' };

/** Later ones wait to be counted as figures do, so that a flood of them does not use up Drover's writes. */
const PROMPTLY_COUNTED = 5;

type Subject = TaskRecord & { task: Task };

function checklist(plan: readonly PlanStep[]): string {
  const item = ({ text, status }: PlanStep) =>
    `- [${status === 'done' ? 'x' : ' '}] ${inertLine(text)}${status === 'in_progress' ? ' *(now)*' : ''}`;
  return plan.map(item).join('\n');
}

function pullLine({ work }: Task): string | null {
  if (!work?.pull) return null;
  const { url, state, headSha } = work.pull;
  const detail = `${VERIFICATIONS[verificationOf(work.evidence, headSha)]} at ${shortSha(headSha)}`;
  return `**Pull request:** ${url} (${state === 'open' ? detail : state})`;
}

/** The agent chose these names, so they stay in code, where nothing makes a link of them. */
function refusals({ refusedHosts }: Task, { permissions }: Settings): string | null {
  const hosts = refusedHosts.filter((host) => !permissions.network.includes(host));
  if (hosts.length === 0) return null;
  const entries = [...permissions.network, ...hosts].map((entry) => JSON.stringify(entry)).join(', ');
  return paragraphs(
    `**Refused:** the sandbox tried to reach ${hosts.map(codeSpan).join(', ')}. If that should be allowed, put this line under \`permissions\` in the workflow. It holds from the next run.`,
    codeBlock(`network: [${entries}]`, 'yaml'),
  );
}

function withheldLine({ withheld, admitted, state }: Task, { tracker }: Settings): string | null {
  if (!withheld || state.phase === 'done' || state.phase === 'canceled') return null;
  const { comments, writer, relatives = [] } = withheld;
  // Where nothing was admitted, that is why it has not started, and the first line says so.
  const hasEdit = writer !== undefined && admitted !== undefined;
  const items = [
    comments.length > 0 &&
      `${plural(comments.length, 'comment')}${comments.length === MOST_WITHHELD ? ' or more' : ''}`,
    hasEdit && `an edit of this issue by ${inertLine(writer)}`,
    relatives.length > 0 && `the text of ${inertLine(relatives.join(', '))}`,
  ].filter(Boolean);
  if (items.length === 0) return null;
  const forEdit = hasEdit
    ? ` Moving the card to ${tracker.columns.ready} again admits the issue as it then reads.`
    : '';
  return `**Withheld:** ${items.join('; ')}. The agent reads nothing from people who may not steer it. To admit their words, quote them in a comment.${forEdit}`;
}

function costLine({ task, usage }: Subject, settings: Settings): string {
  const limits = limitsOf(task, settings);
  const tokens = usage.inputTokens + usage.outputTokens;
  if (tokens === 0) return '**Cost:** nothing yet';
  const tokenUse = `${count(tokens)} of ${plural(limits.issueTokens, 'token')}`;
  return usage.usd === null
    ? `**Cost:** ${tokenUse}. The model's price is not known, so the token limit is what holds.`
    : `**Cost:** ${dollars(usage.usd)} of ${dollars(limits.issueUsd)} (${tokenUse})`;
}

/** The one comment that tells a task's state. `headline` changes only when more than the figures have. */
export function statusComment(subject: Subject, settings: Settings) {
  const { task, outage } = subject;
  const { reason, next } = standingOf(task, { ...subject, outage: outage?.showsOnCard ? outage : null }, settings);
  const headline = paragraphs(
    `**Drover: ${PHASES[task.state.phase]}.** ${inertLine(reason)}`,
    checklist(task.plan),
    pullLine(task),
    refusals(task, settings),
    ...((task.run && subject.progress?.warnings) || []).map((text) => `**Warning:** ${inertLine(text)}`),
  );
  const { comments = [], writer } = task.withheld ?? {};
  const withheld = withheldLine(task, settings);
  return {
    headline: [headline, task.overrides, task.run?.id, Math.min(comments.length, PROMPTLY_COUNTED), writer],
    text: (now: number) =>
      paragraphs(headline, withheld, costLine(subject, settings), `**Next:** ${next}`, `*As of ${utcMinute(now)}*`),
  };
}
