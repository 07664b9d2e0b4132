import { Lexer } from 'marked';

const ZERO_WIDTH_SPACE = '\u200b';

function longestRunOfBackticks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

/** Drover finds its own markers by plain search, so not even code may hold one. */
function withoutMarkers(text: string): string {
  return text.replace(/<!--(?=\s*\/?drover)/gi, `<!${ZERO_WIDTH_SPACE}--`);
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

/** Keeps plain text from mentioning anyone or closing an issue. It reads the same. */
export function withoutTriggers(text: string): string {
  return text
    .replace(/(?<![\p{L}\p{N}])@(?=[\p{L}\p{N}])/gu, `@${ZERO_WIDTH_SPACE}`)
    .replace(
      /\b(clos|fix|resolv|complet)(e[sd]?|ing)?(?=:?\s+\[?(?:[\w./-]*#\d|[a-z]+-\d|https?:))/gi,
      (word) => word.charAt(0) + ZERO_WIDTH_SPACE + word.slice(1),
    );
}

function defuse(prose: string): string {
  // Odd parts are code spans that sit on one line and have no backslash or pipe near them to unmake them.
  return prose
    .split(/((?<![`\\])`[^`\n|]+`(?!`))/)
    .map((part, index) =>
      index % 2 === 1
        ? part
        : withoutTriggers(part)
            .replace(/<(?=[a-z/!?])/gi, '&lt;')
            .replaceAll('![', `!${ZERO_WIDTH_SPACE}[`),
    )
    .join('');
}

/**
 * Makes untrusted Markdown safe to post under Drover's name. It keeps its formatting, but cannot mention anyone,
 * close an issue, load an image, hold HTML, or swallow what follows it in an open code block.
 */
export function inert(markdown: string): string {
  // Link definitions are left out of the tokens, and stay out: they show nothing, and images can use them.
  const blocks = Lexer.lex(withoutMarkers(markdown)).map((token) => {
    if (token.type === 'def') return '';
    return token.type === 'code' ? `${codeBlock(token.text, token.lang?.match(/^\w+/)?.[0])}\n` : defuse(token.raw);
  });
  return blocks.join('').trim();
}

/** `inert`, for a place that has room for one line. */
export function inertLine(text: string): string {
  return defuse(withoutMarkers(text).replace(/\s+/g, ' ').trim());
}

export function quote(markdown: string): string {
  return markdown.replace(/^/gm, '> ');
}

/** Shortens text to about `limit` characters by taking out its middle. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2);
  return `${text.slice(0, half)}\n[… ${text.length - 2 * half} characters left out …]\n${text.slice(-half)}`;
}

/** Joins the parts that are present with blank lines. */
export function paragraphs(...parts: (string | null | undefined | false)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
