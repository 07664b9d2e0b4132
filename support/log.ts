import { pino } from 'pino';
import type { Log } from '../core/ports/log.ts';
import type { Redact } from './redact.ts';
import { printable } from './terminal.ts';

export interface LogOptions {
  redact: Redact;
  /** Gets lines for people if it is a terminal, and JSON otherwise. */
  output: NodeJS.WritableStream & { isTTY?: boolean };
}

export async function createLog({ redact, output }: LogOptions): Promise<Log> {
  const format = output.isTTY ? await formatForPeople() : (line: string) => line;
  const write = (line: string) => output.write(format(redact(line)));
  const log: Log = pino({ level: process.env.DROVER_DEBUG ? 'debug' : 'info', base: { pid: process.pid } }, { write });
  return log;
}

async function formatForPeople(): Promise<(line: string) => string> {
  const { prettyFactory } = await import('pino-pretty');
  const pretty = prettyFactory({
    // A run's id begins with its issue's identifier. The rest of these repeat the message, or serve only programs.
    ignore: 'pid,issue,run,phase,code,pullRequest,role,hash,file',
    messageFormat: ({ run, issue, phase, msg, pullRequest }) =>
      [run ?? issue, phase && `[${phase}]`, msg, phase === 'review' && pullRequest].filter(Boolean).join(' '),
    singleLine: true,
    translateTime: 'SYS:HH:MM:ss',
  });
  return (line) => pretty(JSON.parse(line, (_, value) => (typeof value === 'string' ? printable(value) : value)));
}
