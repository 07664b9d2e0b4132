/** A commit's message was written after the work, by someone who knew the answer. */

import { posix } from 'node:path';
import { testNamesIn } from '../../../core/run/test-changes.ts';
import { blocksOf, paragraphs } from '../../../core/text/markdown.ts';
import { type Change, linesOf } from './change.ts';
import { isDocument } from './test-files.ts';

const TRAILER = /^(\w+(-\w+)*-(by|to|id|on)|cc|refs?|see|link|pr-url|closes|fixes|resolves): .*$\n?/gim;
/** These lead to the answer, for an agent that can follow them. */
const REFERENCES = [
  /^(close[sd]?|fix(e[sd])?|resolve[sd]?|refs?|see) [\w/.-]*#\d+\.?$/gim,
  / ?\([\w/.-]*[#!]\d+\)/g,
  /^\(cherry picked from commit \w+\)$/gm,
];
const TELLS_OF_THE_WORK = [
  /https?:\/\/\S+\/(pulls?|commits?|merge_requests|compare)\/\w/,
  /\b[0-9a-f]{40}\b/,
  /^[-*\s]*((also|and) )?(add|update|extend|write|wrote)\w* (\w+ ){0,3}(tests?|specs?)( (for|of|that|to|cover\w*)\b|\W*$)/i,
];
const SENTENCE_END = /(?<=[.!?]\s+)(?=\S)|(?<=\n)(?=\s*[-*] )/;

/** Shorter lines, such as `return x;`, are in any code. */
const TELLING_LENGTH = 16;

/** The message without its trailers, and without whatever quotes the solution or names a hidden test. May be empty. */
export function instructionFromCommit(message: string, change: Change): string {
  const giveaways = giveawaysOf(change);
  const isSafe = (text: string) =>
    !giveaways.some((giveaway) => squeezed(text).includes(giveaway)) &&
    !TELLS_OF_THE_WORK.some((pattern) => pattern.test(text));

  // "fixes: ..." is a trailer anywhere but in the subject.
  const [subject, ...body] = message.replaceAll('\r\n', '\n').split('\n');
  const text = `${subject}\n${body.join('\n').replace(TRAILER, '')}`;
  const blocks = blocksOf(REFERENCES.reduce((rest, pattern) => rest.replace(pattern, ''), text));
  const kept = blocks.map(({ type, raw }) => (type === 'code' ? [raw] : raw.split(SENTENCE_END)).filter(isSafe));
  return paragraphs(...kept.map((pieces) => pieces.join('').trimEnd()));
}

function giveawaysOf({ solution, hidden, tests }: Change): string[] {
  const code = linesOf(solution)
    .flatMap(({ path, added }) => (isDocument(path) ? [] : added.map(squeezed)))
    .filter((line) => line.length >= TELLING_LENGTH && /[(=;{]/.test(line) && !/^(\/[/*]|[#*])/.test(line))
    .map((line) => line.replace(/[;,]$/, ''));
  // A test that is named in plain words may well have the words of the task, so those count only in quotes.
  const names = hidden
    .flatMap(({ path, content }) => testNamesIn(path, Buffer.from(content).toString()))
    .flatMap((name) => (/^test\w+$/i.test(name) ? name : [`"${name}"`, `'${name}'`, `\`${name}\``]));
  return [...code, ...names, ...tests.map((path) => posix.basename(path))];
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
