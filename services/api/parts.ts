import type { Outage } from '../../core/errors.ts';
import type { Log } from '../../core/ports/log.ts';
import type { Queue } from '../../core/ports/queue.ts';
import type { PullParts } from '../insight/views/pulls.ts';
import type { Views } from '../insight/views/views.ts';

export interface ApiParts extends PullParts {
  views: Views;
  queue: Queue;
  /** Why the store cannot be used, if it cannot. */
  storeOutage(): Outage | null;
  token: string;
  /** The address that it listens on, and `server.url`. */
  site: { host: string; url: string | null };
  /** The folder of the built page. */
  pageDir: string;
  log: Log;
}
