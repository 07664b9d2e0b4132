import type { Outage } from '../../core/errors.ts';
import type { Log } from '../../core/ports/log.ts';
import type { Queue } from '../../core/ports/queue.ts';
import type { WebhookReceiver } from '../../core/ports/webhooks.ts';
import type { PullParts } from '../insight/views/pulls.ts';
import type { Views } from '../insight/views/views.ts';

export interface ApiParts extends PullParts {
  views: Views;
  queue: Queue;
  /** Why the store cannot be used, if it cannot. */
  storeOutage(): Outage | null;
  /** Null unless the workflow has a secret for that vendor's webhooks. */
  webhookReceiver(kind: string): WebhookReceiver | null;
  token: string;
  /** The address that it listens on, and `server.url`. */
  site: { host: string; url: string | null };
  /** The folder of the built page. */
  pageDir: string;
  log: Log;
}

export type WebhookParts = Pick<ApiParts, 'webhookReceiver' | 'queue' | 'storeOutage' | 'clock' | 'log'>;
