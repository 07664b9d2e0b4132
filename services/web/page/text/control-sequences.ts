// biome-ignore-all lint/suspicious/noControlCharactersInRegex: they are the subject.
import Anser from 'anser';

/** Titles, links and other strings for the terminal itself, which Anser would leave in. */
const COMMAND_STRING = /\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?/g;
const LEFTOVER = /\x1b[ -/]*[0-~]?|[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;

export interface Span {
  text: string;
  /** Such as `ansi-red` and `ansi-bold`. Nothing that hides text is among them. */
  classes: string[];
}

/** A progress bar draws its line again and again, and the last time stands. */
function lastDrawn(line: string): string {
  return line.split('\r').findLast(Boolean) ?? '';
}

/** Terminal output as text with colours, and with every other control sequence taken out. */
export function spansOf(output: string): Span[] {
  const settled = output.replace(COMMAND_STRING, '').split('\n').map(lastDrawn).join('\n');
  return Anser.ansiToJson(settled, { use_classes: true, remove_empty: true }).map(({ content, fg, decorations }) => ({
    text: content.replace(LEFTOVER, ''),
    classes: [fg?.replace('bright-', ''), ...decorations.map((name) => `ansi-${name}`)].filter((name) =>
      /^ansi-(red|green|yellow|blue|magenta|cyan|bold|dim)$/.test(name),
    ),
  }));
}

export function plainText(output: string): string {
  return spansOf(output)
    .map(({ text }) => text)
    .join('');
}
