/** What the agent reads in its inbox. People's words are passed on as they wrote them. */

import type { Comment, Issue, Relative } from '../issue.ts';
import type { CiFailure, Feedback, InlineComment } from '../pull-request.ts';
import type { ApprovalRequest } from '../run/outcome.ts';
import { isForAction } from '../run/permissions.ts';
import { shortSha } from './format.ts';
import { clip, codeBlock, paragraphs } from './markdown.ts';

const SHOWN_CI_FAILURES = 5;
const HUNK_LENGTH = 2_000;
const RELATIVE_LENGTH = 6_000;
const SHOWN_RELATIVES = 10;

export const PLAN_APPROVED_NOTE = 'Your plan is approved. You can change files now: carry it out, then call `finish`.';

export const DENIED_PLAN_NOTE = 'Your plan was turned down. Propose a different one, or `ask` what is wanted.';

export const UNKNOWN_OUTCOME =
  'This call was cut short after it had used the network, and was not run again. What it did there is unknown, and its changes to files are undone. Find out before you repeat it.';

export const CONFLICT_NOTE = 'The pull request conflicts with its base branch, so the base must be merged into it.';

export const IMAGES_NOTE = "These images are in the issue's description.";

export function relativesNote(relatives: readonly Relative[]): string {
  const section = ({ relation, identifier, title, description }: Relative) =>
    paragraphs(
      `## ${relation === 'parent' ? 'Parent' : 'Blocker'} ${identifier}: ${title}`,
      clip(description, RELATIVE_LENGTH),
    );
  return paragraphs(
    'For background only: these issues are linked to yours. They are not your task. Blockers are finished before yours starts.',
    ...relatives.slice(0, SHOWN_RELATIVES).map(section),
  );
}

export function commentNote({ author, body }: Comment, edited: boolean): string {
  return `${author.name} ${edited ? 'edited their comment on the issue. It now reads' : 'commented on the issue'}:\n\n${body}`;
}

export function editNote({ title, description }: Issue): string {
  return paragraphs('The issue was edited. It now reads:', `# ${title}`, description);
}

function inlineComment({ thread, path, line, hunk, body }: InlineComment): string {
  const place = line === null ? path : `${path}:${line}`;
  return paragraphs(`## ${place} (thread ${thread})`, hunk && codeBlock(hunk.slice(-HUNK_LENGTH), 'diff'), body);
}

export function feedbackNote(feedback: Feedback, edited: boolean): string {
  const name = edited ? `(Edited since you saw it.) ${feedback.author.name}` : feedback.author.name;
  if (feedback.kind === 'comment') return `${name} commented on the pull request:\n\n${feedback.body}`;
  const verb = { approve: 'approved', request_changes: 'requested changes to', comment: 'reviewed' }[feedback.verdict];
  return paragraphs(
    `${name} ${verb} the pull request.`,
    feedback.body,
    ...feedback.comments.map(inlineComment),
    feedback.comments.length > 0 && 'When you call `finish`, say in `replies` what you did about each thread.',
  );
}

export function ciNote(sha: string, failures: readonly CiFailure[]): string {
  const details = failures.map(({ name, step, log }, index) =>
    paragraphs(
      `## ${name}`,
      step && `Failing step: ${step}`,
      index < SHOWN_CI_FAILURES && log && codeBlock(clip(log, 12_000)),
    ),
  );
  return paragraphs(
    `CI failed on ${shortSha(sha)}. Find the cause and fix it. If your change is not the cause, change nothing and say so in \`finish\`.`,
    ...details,
  );
}

export function deniedNote(requests: readonly ApprovalRequest[]): string {
  const actions = requests.map(({ action, subject }) => `- ${action} ${subject}`).join('\n');
  const remedy = requests.some(isForAction)
    ? 'It was not run. Do the task without it'
    : 'Undo it and do the task another way';
  return `A person denied this:\n\n${actions}\n\n${remedy}, or \`ask\` what is wanted.`;
}
