/** Holds an agent's actions to `permissions.tools` and `permissions.commands`, and keeps count of approvals. */

import type { Permit } from '../../../core/ports/agent.ts';
import { entriesOf, type JournalEntry } from '../../../core/run/journal.ts';
import type { ApprovalRequest } from '../../../core/run/outcome.ts';
import {
  type Action,
  isForAction,
  type Match,
  type Ruling,
  requestFor,
  rulesFor,
} from '../../../core/run/permissions.ts';
import { count } from '../../../core/text/format.ts';
import { clip } from '../../../core/text/markdown.ts';
import type { Run } from '../run.ts';

/** A person approves only what the issue shows in full. */
const LONGEST_REQUEST = 10_000;
const RECORDED_SUBJECT = 200;

function spendings(entries: readonly JournalEntry[], grant: string) {
  return entriesOf(entries, 'ruling').flatMap(({ data }) => (data.spent?.grant === grant ? data.spent : []));
}

function isUnspent({ spec, recorder }: Run, grant: string): boolean {
  return spec.grants.includes(grant) && spendings(recorder.runEntries, grant).length === 0;
}

/** The approval was spent on this very call, which a crash then cut short. */
function isInFlight({ recorder }: Run, grant: string, callId: string): boolean {
  const sinceLastResult = recorder.runEntries.slice(
    recorder.runEntries.findLastIndex(({ type }) => type === 'tool_call') + 1,
  );
  return spendings(sinceLastResult, grant).some((spent) => spent.callId === callId);
}

export function approvedAction(run: Run): ApprovalRequest | null {
  const { entries, runEntries } = run.recorder;
  const last = entries[entries.length - runEntries.length - 1];
  const request = last?.type === 'ended' && last.data.kind === 'needs_approval' ? last.data.requests[0] : undefined;
  return request && isForAction(request) && run.spec.grants.includes(request.grant) ? request : null;
}

export async function permit(run: Run, action: Action): Promise<Permit> {
  const matches = rulesFor(action, run.spec.permissions);
  const [rule] = matches;
  if (!rule) return { kind: 'allowed' };
  const record = (result: Ruling['result'], spent?: Ruling['spent']) => recordRulings(run, matches, result, spent);
  const deny = (reason: string) => record('denied').then((): Permit => ({ kind: 'denied', reason }));

  if (rule.verdict === 'allow') return record('allowed').then(() => ({ kind: 'allowed' }));
  if (rule.isUnreadable) {
    return deny(
      'Nothing was run: Drover cannot parse this command, and so cannot hold it to permissions.commands. Correct its syntax, or write it more simply.',
    );
  }
  if (rule.verdict === 'deny') {
    return deny(
      `Nothing was run: the operator forbids \`${clip(rule.subject, RECORDED_SUBJECT)}\` (permissions.${rule.key}: "${rule.pattern}"). Do not look for a way round that. Do the task without it, or \`ask\`.`,
    );
  }
  const request = requestFor(action);
  const { grant } = request;
  if (request.subject.length > LONGEST_REQUEST) {
    return deny(
      `Nothing was run: this needs approval, and is too long for a person to read. Do it in pieces of under ${count(LONGEST_REQUEST)} characters.`,
    );
  }
  if (isInFlight(run, grant, action.callId)) return { kind: 'allowed' };
  if (!isUnspent(run, grant)) {
    await record('asked');
    return { kind: 'needs_approval', requests: [request] };
  }
  await record('approved', { grant, callId: action.callId });
  return { kind: 'allowed' };
}

/** One for each rule that decided the matter. Only the first carries the approval, since it is spent once. */
function recordRulings({ recorder }: Run, matches: readonly Match[], result: Ruling['result'], spent: Ruling['spent']) {
  const goesAhead = result === 'allowed' || result === 'approved';
  const decisive = matches.filter(({ verdict }) => goesAhead || verdict === matches[0]?.verdict);
  const byRule = new Map(decisive.map((match) => [`${match.key} ${match.pattern}`, match]));
  const rulings = [...byRule.values()].map(
    ({ key, pattern, verdict, subject }, index): Ruling => ({
      key,
      pattern,
      result: verdict === 'allow' ? 'allowed' : result,
      subject: clip(subject, RECORDED_SUBJECT),
      ...(index === 0 && spent && { spent }),
    }),
  );
  return recorder.record(...rulings.map((data) => ({ type: 'ruling', data }) as const));
}
