import { styleText } from 'node:util';

export type Style = Parameters<typeof styleText>[0];

export function styled(style: Style, text: string): string {
  return process.stdout.isTTY && !process.env.NO_COLOR ? styleText(style, text) : text;
}

export function indented(text: string, width = 2): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(width));
}
