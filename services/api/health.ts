import { Hono } from 'hono';
import type { Outage } from '../../core/errors.ts';

/** `GET /healthz`, which needs no token. It is all that a worker serves. */
export function healthRoutes(storeOutage: () => Outage | null): Hono {
  return new Hono().get('/healthz', (context) => {
    const outage = storeOutage();
    if (!outage) return context.json({ ok: true });
    return context.json({ error: { code: 'unavailable', message: outage.message } }, 503);
  });
}
