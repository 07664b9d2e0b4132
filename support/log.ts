import { pino } from 'pino';
import type { Log } from '../core/ports/log.ts';
import type { Redact } from './redact.ts';
import { printable } from './terminal.ts';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;

export interface LogOptions {
  level: (typeof LOG_LEVELS)[number];
  redact: Redact;
  /** Gets lines for people if it is a terminal, and JSON otherwise. */
  output: NodeJS.WritableStream & { isTTY?: boolean };
}

export async function createLog({ level, redact, output }: LogOptions): Promise<Log> {
  const format = output.isTTY ? await formatForPeople() : (line: string) => line;
  return pino({ level, base: { pid: process.pid } }, { write: (line) => output.write(format(redact(line))) });
}

async function formatForPeople(): Promise<(line: string) => string> {
  const { prettyFactory } = await import('pino-pretty');
  const pretty = prettyFactory({
    ignore: 'pid,issue',
    messageFormat: '{if issue}{issue} {end}{msg}',
    singleLine: true,
    translateTime: 'SYS:HH:MM:ss',
  });
  return (line) => pretty(JSON.parse(line, (_, value) => (typeof value === 'string' ? printable(value) : value)));
}
