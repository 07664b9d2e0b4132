import { Outage } from '../core/errors.ts';

const CAUSES: [RegExp, string][] = [
  [/\bOOM command not allowed/, 'it is at its memory limit, and refuses writes. Raise its `maxmemory`'],
  [/\bMISCONF /, 'it cannot write to its disk, and refuses writes. Free some space there'],
  [/\bREADONLY /, 'it is a read-only replica. Point `redis.url` at the primary'],
  [/\bNOREPLICAS /, 'it has too few replicas to accept writes'],
  [/^(LOADING|BUSY) /, 'it is busy'],
];

/** The outage behind an error, if Redis turned the command down whole, for a reason that can pass. */
export function redisRefusal(error: unknown): Outage | null {
  if (!(error instanceof Error) || error.name !== 'ReplyError') return null;
  const cause = CAUSES.find(([pattern]) => pattern.test(error.message))?.[1];
  return cause === undefined ? null : new Outage('Redis', `${cause}. Work is paused, and nothing is lost.`);
}
