import { Hono } from 'hono';
import { z } from 'zod';
import type { Outage } from '../../core/errors.ts';
import { mount, type Route, route } from './route.ts';

export function healthRoute(storeOutage: () => Outage | null): Route {
  return route({
    id: 'getHealth',
    method: 'GET',
    path: '/healthz',
    summary: 'Whether this process is ready',
    isOpen: true,
    reply: z.object({ ok: z.boolean() }),
    async handle({ context }) {
      const outage = storeOutage();
      return outage ? context.json({ error: { code: 'unavailable', message: outage.message } }, 503) : { ok: true };
    },
  });
}

/** All that a worker serves. */
export function healthRoutes(storeOutage: () => Outage | null): Hono {
  const app = new Hono();
  mount(app, healthRoute(storeOutage));
  return app;
}
