import type { Command } from '../text/commands.ts';
import { dollars } from '../text/format.ts';
import { codeSpan } from '../text/markdown.ts';
import { DENIED_PLAN_NOTE, deniedNote, PLAN_APPROVED_NOTE } from '../text/notes.ts';
import { statusComment } from '../text/status-comment.ts';
import { findModel, limitsOf } from './choices.ts';
import type { Draft } from './draft.ts';
import { isLive, type Wait } from './task.ts';
import { start } from './transitions.ts';

type Answer = (text: string) => void;

/** Carries out a command of an allowed person. One that can do nothing is answered with the reason. */
export function obey(draft: Draft, command: Command, answer: Answer): void {
  const { state } = draft.task;
  const wait = state.phase === 'waiting' ? state.wait : null;
  switch (command.name) {
    case 'stop':
      if (isLive(draft.task)) draft.enter({ phase: 'stopped', reason: 'command' });
      else answer('There is nothing to stop.');
      break;
    case 'retry':
      retry(draft, wait, answer);
      break;
    case 'approve':
      approve(draft, wait, answer);
      break;
    case 'deny':
      deny(draft, wait, answer);
      break;
    case 'status':
      answer(statusComment({ ...draft.facts, task: draft.task }, draft.settings).text(draft.facts.now));
      break;
    case 'budget':
      setBudget(draft, command.usd, wait, answer);
      break;
    case 'model':
      setModel(draft, command.model, wait, answer);
      break;
  }
}

function retry(draft: Draft, wait: Wait | null, answer: Answer): void {
  const { phase } = draft.task.state;
  if (phase === 'queued' || phase === 'running') answer(`There is nothing to retry: this is ${phase} already.`);
  else if (wait?.kind !== 'budget') start(draft);
  else if (wait.limit === 'issueTokens') allowMoreTokens(draft);
  else answer('The budget has no room, so a retry would stop at once. Raise it with `@drover budget USD`.');
}

function approve(draft: Draft, wait: Wait | null, answer: Answer): void {
  if (wait && draft.facts.outcome) {
    answer('That approval came before the request for it. Read the request, then approve again.');
    return;
  }
  if (wait?.kind === 'plan_approval') {
    draft.task.planApproved = true;
    draft.tell({ from: 'drover', text: PLAN_APPROVED_NOTE });
  } else if (wait?.kind === 'approval') {
    draft.task.grants.push(...wait.requests.map((request) => request.grant));
  } else {
    answer('Nothing is waiting for approval.');
    return;
  }
  start(draft);
}

function deny(draft: Draft, wait: Wait | null, answer: Answer): void {
  if (wait?.kind !== 'plan_approval' && wait?.kind !== 'approval') {
    answer('Nothing is waiting for approval.');
    return;
  }
  draft.tell({ from: 'drover', text: wait.kind === 'approval' ? deniedNote(wait.requests) : DENIED_PLAN_NOTE });
  start(draft);
}

function allowMoreTokens(draft: Draft): void {
  draft.task.overrides.extraTokens += draft.settings.budget.issueTokens;
}

function setBudget(draft: Draft, usd: number, wait: Wait | null, answer: Answer): void {
  const isLower = usd < limitsOf(draft.task, draft.settings).issueUsd;
  draft.task.overrides.usd = usd;
  if (isLower) restartRun(draft);
  if (wait?.kind !== 'budget') {
    confirm(draft, `The limit is now ${dollars(usd)}.`, answer);
    return;
  }
  if (wait.limit === 'issueTokens') allowMoreTokens(draft);
  const needed = draft.facts.spent.issue.usd + wait.need.usd;
  if (usd < needed) {
    answer(
      `The limit is now ${dollars(usd)}. That is for the whole issue, and going on needs at least ${dollars(needed)}.`,
    );
  }
}

function setModel(draft: Draft, name: string, wait: Wait | null, answer: Answer): void {
  if (!findModel(draft.settings, name)) {
    const choices = Object.keys(draft.settings.models).map(codeSpan).join(', ');
    answer(`The workflow has no model called ${codeSpan(name)}. It has ${choices}.`);
    return;
  }
  draft.task.overrides.model = name;
  confirm(draft, `The model is now ${codeSpan(name)}.`, answer);
  // What the next step needs was worked out at the old model's price.
  if (wait?.kind === 'failure' || (wait?.kind === 'budget' && wait.limit === 'issueUsd')) start(draft);
  else restartRun(draft);
}

/** On a board, the status comment shows a new setting. A task from `drover run` has none. */
function confirm({ facts }: Draft, text: string, answer: Answer): void {
  if (facts.issue.isDirect) answer(text);
}

/** A run's spec cannot change, so a new setting needs a new run. The conversation and the files carry over. */
function restartRun(draft: Draft): void {
  const { state, run } = draft.task;
  if (run && (state.phase === 'queued' || state.phase === 'running')) {
    draft.queue(state.cause === 'conflict' ? 'conflict' : 'person');
  }
}
