import type { DeliverySettings } from '../settings.ts';
import { clip, paragraphs, withoutTriggers } from '../text/markdown.ts';

const CONVENTIONAL = /^(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(\([^)]*\))?!?: \S/i;
/** Matches the first character of what would keep CI from running on the commit. */
const SKIPS_CI = /(\[(?=(?:skip[ -](?:ci|actions)|(?:ci|actions)[ -]skip|no ci)\])|\bs(?=kip-checks:))/gi;
const SUBJECT_LENGTH = 120;
const BODY_LENGTH = 8_000;

function typeOf(title: string): string {
  if (/\b(docs?|readme|documentation)\b|^document\b/i.test(title)) return 'docs';
  if (/^(add|allow|support|implement|introduce)\b/i.test(title)) return 'feat';
  return /\b(fix(e[sd])?|bugs?|crash\w*|broken|wrong|incorrect\w*|fail\w*)\b/i.test(title) ? 'fix' : 'chore';
}

/** The agent is asked to follow the repository's convention. Where that is Conventional Commits, this makes sure. */
export function commitSubject(title: string, recentSubjects: readonly string[]): string {
  const line = [...title.replace(/[\s\p{Cc}]+/gu, ' ').trim()].slice(0, SUBJECT_LENGTH).join('') || 'Update files';
  const conventional = recentSubjects.filter((subject) => CONVENTIONAL.test(subject));
  if (conventional.length * 2 <= recentSubjects.length) return line;
  if (CONVENTIONAL.test(line)) return line.replace(/^\w+/, (type) => type.toLowerCase());
  return `${typeOf(line)}: ${line.replace(/^\p{Lu}(?=\p{Ll})/u, (initial) => initial.toLowerCase())}`;
}

export function commitMessage(
  subject: string,
  summary: string,
  identifier: string,
  delivery: DeliverySettings,
): string {
  const { author, signOff } = delivery;
  const trailers = [`Refs: ${identifier}`, ...(signOff ? [`Signed-off-by: ${author.name} <${author.email}>`] : [])];
  const words = withoutTriggers(paragraphs(subject, clip(summary, BODY_LENGTH).replaceAll('\0', '').trim()));
  return `${paragraphs(words.replace(SKIPS_CI, '$1\u200b'), trailers.join('\n'))}\n`;
}
