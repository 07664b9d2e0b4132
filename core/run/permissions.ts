/** `permissions.tools` and `permissions.commands`. */

import { createHash } from 'node:crypto';
import type { Permissions, Verdict } from '../settings.ts';
import type { ApprovalRequest } from './outcome.ts';
import { partsOf } from './shell-parts.ts';

/** One tool call that an agent is about to make. */
export interface Action {
  /** The same when a call is made again after a crash. */
  callId: string;
  tool: string;
  /** Its arguments, as plain JSON. */
  input: unknown;
  /** The shell command that it runs, if it does. */
  command?: string;
}

export interface Rule {
  key: 'tools' | 'commands' | 'paths' | 'push' | 'delivery';
  /** As written in the workflow. Under `delivery`, the name of one of Drover's own rules. */
  pattern: string;
}

export interface Match extends Rule {
  verdict: Verdict;
  /** The tool, the part of the command or the path that it applies to. */
  subject: string;
  /** It applies only because the command cannot be parsed. */
  isUnreadable?: true;
}

export interface Ruling extends Rule {
  result: 'allowed' | 'asked' | 'approved' | 'denied';
  subject: string;
  /** The approval that a call has spent. */
  spent?: { grant: string; callId: string };
}

/** For all that no other pattern matches. */
export const THE_REST = '*';

/** Drover's own, and `fetch`, which only other agents have. Those may have still others, under their own names. */
export const TOOL_NAMES = [
  'bash',
  'process',
  'read',
  'search',
  'write',
  'edit',
  'apply_patch',
  'delegate',
  'plan',
  'follow_up',
  'ask',
  'finish',
  'fetch',
];

/** With these under the rule for the rest, a list of allowed tools would leave the agent no way to end its turn. */
const SPEAKING_TOOLS = ['ask', 'finish', 'plan'];

/** A tool that does the work of others is held to their rules, or it would be a way round them. */
const STANDS_IN_FOR = new Map([
  ['apply_patch', ['edit', 'write']],
  ['search', ['read']],
  ['process', ['bash']],
]);

export const STRICTNESS: Record<Verdict, number> = { allow: 0, ask: 1, deny: 2 };

/** Each piece is taken at its first place, which is as good as any and keeps the time linear. */
function matchesWildcards(text: string, pattern: string): boolean {
  const [first = '', ...pieces] = pattern.split('*');
  const last = pieces.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const piece of pieces) {
    const found = at < 0 ? -1 : text.indexOf(piece, at);
    at = found < 0 ? -1 : found + piece.length;
  }
  return at >= 0 && text.length - last.length >= at && text.endsWith(last);
}

/** A pattern also covers the same command with more words after it, so `git push` and `git push *` are alike. */
function matchesCommand(command: string, pattern: string): boolean {
  const words = pattern.trim().replace(/\s+/g, ' ').replace(/ \*$/, '');
  return matchesWildcards(`${command} `, `${words} *`);
}

function matchesIn(
  permissions: Permissions,
  key: 'tools' | 'commands',
  subject: string,
  fits: (pattern: string) => boolean,
) {
  const rules = Object.entries(permissions[key]);
  const named = rules.filter(([pattern]) => pattern !== THE_REST && fits(pattern));
  const isExempt = key === 'tools' && SPEAKING_TOOLS.includes(subject);
  const found = named.length > 0 || isExempt ? named : rules.filter(([pattern]) => pattern === THE_REST);
  return found.map(([pattern, verdict]): Match => ({ key, pattern, verdict, subject }));
}

function toolMatches(tool: string, permissions: Permissions): Match[] {
  const matchesOf = (name: string) =>
    matchesIn(permissions, 'tools', tool, (pattern) => matchesWildcards(name.toLowerCase(), pattern.toLowerCase()));
  const isNamed = ({ pattern }: Match) => pattern !== THE_REST;
  const [own, inherited] = [matchesOf(tool), STANDS_IN_FOR.get(tool)?.flatMap(matchesOf)];
  if (!inherited) return own;
  return own.some(isNamed) ? [...own, ...inherited.filter(isNamed)] : inherited;
}

function commandMatches(command: string, permissions: Permissions): Match[] {
  const rules = Object.entries(permissions.commands);
  if (rules.length === 0) return [];
  const parts = partsOf(command);
  // A shell runs the lines before a syntax error, so what cannot be taken apart is held to every rule.
  if (parts === null)
    return rules.map(([pattern, verdict]) => ({
      key: 'commands',
      pattern,
      verdict,
      subject: command,
      isUnreadable: true,
    }));
  return parts.flatMap(({ text, readings }) =>
    matchesIn(permissions, 'commands', text, (pattern) =>
      // A rule that restricts is given every reading of a command. One that allows must fit it as it stands.
      (permissions.commands[pattern] === 'allow' ? [text] : readings).some((each) => matchesCommand(each, pattern)),
    ),
  );
}

/** Every rule that applies to an action, strictest first. The first one counts, and with none the action is allowed. */
export function rulesFor({ tool, command }: Action, permissions: Permissions): Match[] {
  const matches = [
    ...toolMatches(tool, permissions),
    ...(command === undefined ? [] : commandMatches(command, permissions)),
  ];
  return matches.sort((a, b) => STRICTNESS[b.verdict] - STRICTNESS[a.verdict]);
}

/** The grant covers exactly what a person is shown. */
export function requestFor({ tool, input, command }: Action): ApprovalRequest {
  const action = command === undefined ? 'call' : 'run';
  const subject = command ?? `${tool} ${JSON.stringify(input, null, 2)}`;
  return { action, subject, grant: `${action} ${createHash('sha256').update(subject).digest('hex')}` };
}

export function isForAction({ action }: ApprovalRequest): boolean {
  return action === 'run' || action === 'call';
}

export function isGrantOfAction(grant: string): boolean {
  return /^(run|call) /.test(grant);
}
