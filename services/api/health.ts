import { Hono } from 'hono';

/** `GET /healthz`, which needs no token. It is all that a worker serves. */
export function healthRoutes(isReady: () => boolean): Hono {
  const waiting = { error: { code: 'unavailable', message: 'Drover is waiting for Redis.' } };
  return new Hono().get('/healthz', (context) => (isReady() ? context.json({ ok: true }) : context.json(waiting, 503)));
}
