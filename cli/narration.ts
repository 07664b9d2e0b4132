import { messageOf } from '../core/errors.ts';
import type { Log } from '../core/ports/log.ts';
import type { Redact } from '../support/redact.ts';
import { printable } from '../support/terminal.ts';
import { type Style, styled } from './print/style.ts';

/** The service's own log, told as a story: a card's change of phase stands out, and its steps are set in. */
export function narration(redact: Redact, bound: Record<string, unknown> = {}): Log {
  const line = (style: Style) => (own: Record<string, unknown>, message: string) => {
    const { issue, phase, err } = { ...bound, ...own };
    const text = printable(redact(err ? `${message} ${messageOf(err)}` : message));
    const card = styled('cyan', String(issue ?? '').padEnd(6));
    console.log(
      phase
        ? `${card} ${styled('bold', String(phase).padEnd(8))} ${text}`
        : `${card} ${' '.repeat(8)} ${styled(style, text)}`,
    );
  };
  return {
    debug: () => {},
    info: line('dim'),
    warn: line('yellow'),
    error: line('red'),
    child: (fields) => narration(redact, { ...bound, ...fields }),
  };
}
