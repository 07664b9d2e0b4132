import { setTimeout } from 'node:timers/promises';
import { streamSSE } from 'hono/streaming';
import { eventPage, runView } from '../insight/schemas/run.ts';
import { eventView } from '../insight/views/run.ts';
import { notFound, validated } from './http.ts';
import type { ApiParts } from './parts.ts';
import { eventQuery } from './requests.ts';
import { type Route, route } from './route.ts';

const FOLLOW_MS = 200;
/** A proxy ends a stream that stays silent, as one does during a slow step. */
const KEEP_ALIVE_MS = 15_000;

export function runRoutes({ runs, views }: ApiParts): Route[] {
  return [
    route({
      id: 'getRun',
      method: 'GET',
      path: '/api/v1/runs/:id',
      summary: "A run's purpose, outcome, cost and times",
      reply: runView,
      handle: async ({ param }) => (await views.run(param)) ?? notFound(`run ${param}`),
    }),
    route({
      id: 'listEvents',
      method: 'GET',
      path: '/api/v1/runs/:id/events',
      summary: "A run's journal: a page of it, or server-sent events that follow it to its end",
      query: eventQuery,
      reply: eventPage,
      mediaType: 'text/event-stream',
      async handle({ param: id, query, context }) {
        const lastSeen = context.req.header('last-event-id');
        const { cursor, limit } = validated(eventQuery, { ...query, cursor: lastSeen ?? query.cursor });
        const read = async (after: number) => {
          const { entries, ended } = (await runs.journal(id, after, limit + 1)) ?? notFound(`run ${id}`);
          return { events: entries.slice(0, limit).map(eventView), hasMore: entries.length > limit, ended };
        };
        const first = await read(cursor);
        if (!context.req.header('accept')?.includes('text/event-stream')) {
          return { events: first.events, next: first.hasMore ? cursor + limit : null };
        }
        // An `EventSource` reconnects whenever a stream ends, until it gets this status.
        if (first.ended && first.events.length === 0) return context.body(null, 204);

        context.header('x-accel-buffering', 'no');
        return streamSSE(context, async (stream) => {
          for (let [after, rests] = [cursor, 0]; !stream.aborted; ) {
            const { events, hasMore, ended } = await read(after);
            for (const event of events) await stream.writeSSE({ id: String(event.seq), data: JSON.stringify(event) });
            after += events.length;
            if (hasMore) continue;
            if (ended) return;
            if (++rests % (KEEP_ALIVE_MS / FOLLOW_MS) === 0) await stream.write(':\n\n');
            await setTimeout(FOLLOW_MS);
          }
        });
      },
    }),
  ];
}
