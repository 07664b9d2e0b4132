import { Lexer, type Token, walkTokens } from 'marked';
import { withoutMarkers } from '../pull-request.ts';

const ZERO_WIDTH_SPACE = '\u200b';

function longestRunOfBackticks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

/** Text that is nested too deeply for the parser counts as one block of HTML, of which nothing is trusted. */
export function blocksOf(markdown: string): Token[] {
  try {
    return Lexer.lex(markdown);
  } catch (error) {
    if (error instanceof RangeError) return [{ type: 'html', raw: markdown }];
    throw error;
  }
}

/** The address of each image, whether in Markdown or in an `img` tag. */
export function imageAddresses(markdown: string): string[] {
  const addresses: string[] = [];
  walkTokens(blocksOf(markdown), (token) => {
    if (token.type === 'image') addresses.push(token.href);
    if (token.type !== 'html') return;
    for (const [, address = ''] of token.raw.matchAll(/<img\s[^<>]*?\bsrc=["']([^"'<>]+)/gi)) addresses.push(address);
  });
  return addresses;
}

/** An HTML comment, a link definition that leads nowhere, which serves as a comment, or Unicode's invisible tags. */
const HIDDEN = /<!--[\s\S]*?(?:-->|$)|(?<=^|\n) {0,3}\[[^\]\n]+\]:\s*(?:#|<>)\s[^\n]*|[\u{e0000}-\u{e007f}]+/gu;

/** Takes out the usual ways of writing what a reader of the rendered text does not see. In code, markup shows. */
export function withoutHidden(markdown: string): string {
  if (markdown.search(HIDDEN) < 0) return markdown;
  let code = '';
  walkTokens(blocksOf(markdown), (token) => {
    if (token.type === 'code' || token.type === 'codespan') code += `${token.text}\0`;
  });
  return markdown.replace(HIDDEN, (hidden) => (!/\p{Cf}/u.test(hidden) && code.includes(hidden) ? hidden : ''));
}

export function codeSpan(text: string): string {
  const line = withoutMarkers(text).replace(/\s*[\r\n]\s*/g, ' ');
  const ticks = '`'.repeat(longestRunOfBackticks(line) + 1);
  return ticks.length === 1 ? `\`${line}\`` : `${ticks} ${line} ${ticks}`;
}

export function codeBlock(text: string, language = ''): string {
  const fence = '`'.repeat(Math.max(3, longestRunOfBackticks(text) + 1));
  return `${fence}${language}\n${withoutMarkers(text).trimEnd()}\n${fence}`;
}

const MENTION = /(?:(?<![\p{L}\p{N}])@|&#0*64;|&#x0*40;|&commat;)(?=[\p{L}\p{N}&])/giu;
const CLOSING_WORD =
  /\b(?:c(?=los|omplet)|f(?=ix)|r(?=esolv))(?=(?:los|omplet|ix|esolv)(?:e[sd]?|ing)?:?\s+\[?(?:[\w./-]*#\d|[a-z]+-\d|https?:))/gi;
const TAG_OR_IMAGE = /<(?!https?:)(?=[a-z/!?])|!(?=\[)/gi;

/** Keeps plain text from mentioning anyone or closing an issue. It reads the same. */
export function withoutTriggers(text: string): string {
  return text.replace(MENTION, `$&${ZERO_WIDTH_SPACE}`).replace(CLOSING_WORD, `$&${ZERO_WIDTH_SPACE}`);
}

/** The part of a token that a renderer takes literally, wherever the text around it is posted. */
function literalPart(token: Token): string {
  if (token.type === 'code') return token.codeBlockStyle === 'indented' ? '' : token.text;
  if (token.type === 'codespan') return token.raw.includes('\n') ? '' : token.raw;
  return token.type === 'link' && !/[<!]/.test(token.href) ? token.href : '';
}

/**
 * Breaks every trigger, tag and image with an invisible space, except in code and addresses, which people copy.
 * To tell which those are, it numbers the spaces and sees where the parser puts them.
 */
function defuse(markdown: string): string {
  const pieces = withoutTriggers(markdown.replaceAll(ZERO_WIDTH_SPACE, ''))
    .replace(TAG_OR_IMAGE, `$&${ZERO_WIDTH_SPACE}`)
    .split(ZERO_WIDTH_SPACE);
  const join = (gap: (index: number) => string) => pieces.reduce((text, piece, index) => text + gap(index) + piece);

  const needless = new Set<number>();
  walkTokens(blocksOf(join((index) => `${ZERO_WIDTH_SPACE}${index}${ZERO_WIDTH_SPACE}`)), (token) => {
    for (const [, index] of literalPart(token).matchAll(/\u200b(\d+)\u200b/g)) needless.add(Number(index));
  });
  return withoutMarkers(join((index) => (needless.has(index) ? '' : ZERO_WIDTH_SPACE)));
}

/**
 * Makes untrusted Markdown safe to post under Drover's name. It keeps its formatting, but cannot mention anyone,
 * close an issue, load an image, hold HTML, or swallow what follows it in an open code block.
 */
export function inert(markdown: string): string {
  const text = defuse(
    markdown
      .replace(/\r\n?/g, '\n')
      .replace(/^\s*\n/, '')
      .trimEnd(),
  );
  const last = blocksOf(`${text}\n\nWhat follows`).at(-1);
  const openFence = last?.type === 'code' && /`{3,}|~{3,}/.exec(last.raw)?.[0];
  return openFence ? `${text}\n${openFence}` : text;
}

/** `inert`, for the rest of a line. */
export function inertLine(text: string): string {
  const lead = 'A line: ';
  return defuse(lead + text.replace(/\s+/g, ' ').trim()).slice(lead.length);
}

/** `inert`, as a quotation of at most about `limit` characters. */
export function inertQuote(markdown: string, limit: number): string {
  const lines = clip(markdown, limit)
    .trim()
    .split(/\r\n?|\n/);
  return inert(lines.map((line) => `> ${line}`).join('\n'));
}

/** Shortens text to about `limit` characters by taking out its middle. It splits no character. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2);
  const head = text.slice(0, half).replace(/[\ud800-\udbff]$/, '');
  const tail = text.slice(text.length - half).replace(/^[\udc00-\udfff]/, '');
  return `${head}\n[… ${text.length - head.length - tail.length} characters left out …]\n${tail}`;
}

/** Joins the parts that are present with blank lines. */
export function paragraphs(...parts: (string | null | undefined | false)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
