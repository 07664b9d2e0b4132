import { Refusal } from '../../../core/errors.ts';

const LOG_LINES = 15;

/** Every write is on the disk before it is acknowledged, and nothing is ever evicted. */
export const DURABILITY_ARGS = [
  ...['--appendonly', 'yes'],
  ...['--appendfsync', 'always'],
  ...['--maxmemory-policy', 'noeviction'],
  ...['--save', ''],
];

/** One way of running a data directory's server. */
export interface Launcher {
  /**
   * Starts the server unless some process has, and gives the address where it answers or soon will. Null when there
   * is none yet. Call it until the server answers: it throws once a server that it started has failed.
   */
  launch(): Promise<string | null>;
  readLog(): Promise<string>;
  /** Ends this process's use of the address. The server is not touched. */
  close(): Promise<void>;
}

export function startFailure(what: string, log: string): Refusal {
  return new Refusal(
    `Drover's private Redis server ${what}.`,
    'Put right what its log shows, or set REDIS_URL to use a server of your own.',
    { output: log.trim().split(/\r?\n/).slice(-LOG_LINES).join('\n') },
  );
}

export function errorCode(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}
