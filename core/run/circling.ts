/** Tells from a thread's calls and their results whether it is getting anywhere. */

import { createHash } from 'node:crypto';
import type { ToolCall } from '../ports/model.ts';
import type { EntryOf, JournalEntry } from './journal.ts';

/** How many rounds of a cycle of one, two and three turns make a loop. */
const ROUNDS = [4, 3, 3];
const BARREN_TURNS = 20;

const SLEEPS = /(\b|\\n)sleep [\d$.]/;
/** The number is bounded, or a long row of figures would take seconds to search. */
const DURATION = /\d[\d.,]{0,24}\s?(ms|s|secs?|seconds)\b|duration_ms:? [\d.]+|\d\d:\d\d:\d\d(\.\d+)?/g;

export type Circling = 'repeating' | 'alternating' | 'barren';

export const SYMPTOMS: Record<Circling, string> = {
  repeating: 'kept making the same call with the same result',
  alternating: 'kept going round the same few calls with the same results',
  barren: 'kept spending without changing a file or finding anything new',
};

/** One reply that ran something. */
export interface Turn {
  /** The same for two turns that made the same calls, with the same results. Null for a poll. */
  signature: string | null;
  /** It brought a result, or a state of the files, that no turn before it had. */
  isNew: boolean;
  hasNewFiles: boolean;
  /** Its place among the entries. */
  index: number;
  calls: string[];
}

const digests = new WeakMap<object, string>();

function digestOf(key: object, text: () => string): string {
  const digest = digests.get(key) ?? createHash('sha1').update(text()).digest('base64');
  digests.set(key, digest);
  return digest;
}

/** Polling brings the same result again and again, and only the run's limits end it. */
function isPoll({ data }: EntryOf<'tool_call'>, written: string): boolean {
  return data.name === 'process' ? Boolean(data.process?.isRunning) : data.name === 'bash' && SLEEPS.test(written);
}

/** A message, or work that is sent back, gives the model something new to go on. */
export function startsAfresh({ type }: JournalEntry): boolean {
  return type === 'note' || type === 'rejected';
}

export function latestStretch(entries: readonly JournalEntry[]): JournalEntry[] {
  return entries.slice(entries.findLastIndex(startsAfresh) + 1);
}

export function turnsIn(entries: readonly JournalEntry[]): Turn[] {
  const turns: Turn[] = [];
  const seen = new Set<string>();
  const isFirst = (digest: string) => !seen.has(digest) && Boolean(seen.add(digest));
  // Another agent may call the model for a purpose of its own before it reports a result.
  const asked = new Map<string, { call: ToolCall; turn: Turn }>();
  for (const [index, entry] of entries.entries()) {
    if (entry.type === 'model_call') {
      const turn: Turn = { signature: '', isNew: false, hasNewFiles: false, index, calls: [] };
      turns.push(turn);
      for (const call of entry.data.message.toolCalls) asked.set(call.id, { call, turn });
    }
    const { call, turn = turns.at(-1) } = (entry.type === 'tool_call' && asked.get(entry.data.callId)) || {};
    if (!turn || (entry.type !== 'tool_call' && entry.type !== 'reported')) continue;
    const output = entry.type === 'reported' ? entry.data.text : entry.data.output;
    const result = digestOf(entry, () => output.replace(DURATION, ''));
    turn.isNew = isFirst(result) || turn.isNew;
    turn.signature &&= turn.signature + result;
    if (entry.type === 'reported' || !call) continue;

    const { tree = '' } = entry.data;
    turn.calls.push(call.name);
    if (tree && isFirst(tree)) turn.isNew = turn.hasNewFiles = true;
    if (isPoll(entry, call.arguments)) Object.assign(turn, { signature: null, isNew: true });
    if (turn.signature !== null) turn.signature += digestOf(call, () => call.name + call.arguments) + result + tree;
  }
  return turns.filter(({ calls }) => calls.length > 0);
}

/** How the latest of these turns go in circles, if they do. */
export function circlingIn(turns: readonly Turn[]): { kind: Circling; turns: Turn[] } | null {
  for (const [index, rounds] of ROUNDS.entries()) {
    const period = index + 1;
    const latest = turns.slice(-period * rounds);
    const repeats = ({ signature }: Turn, at: number) => signature && signature === latest[at % period]?.signature;
    if (latest.length === period * rounds && latest.every(repeats)) {
      return { kind: period === 1 ? 'repeating' : 'alternating', turns: latest };
    }
  }
  const latest = turns.slice(-BARREN_TURNS);
  return latest.length === BARREN_TURNS && !latest.some(({ isNew }) => isNew)
    ? { kind: 'barren', turns: latest }
    : null;
}
