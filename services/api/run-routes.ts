import { setTimeout } from 'node:timers/promises';
import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { z } from 'zod';
import type { JournalEntry } from '../../core/run/journal.ts';
import { notFound, validated } from './http.ts';
import type { ApiParts } from './parts.ts';

const FOLLOW_MS = 200;

const page = z.object({
  cursor: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(1).max(1000).default(1000),
});

function snakeCased(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(snakeCased);
  if (typeof value !== 'object' || value === null) return value;
  // `replay` is the provider's own data, which is of no use to a reader.
  const fields = Object.entries(value).filter(([key]) => key !== 'replay');
  return Object.fromEntries(
    fields.map(([key, field]) => [key.replace(/[A-Z]/g, '_$&').toLowerCase(), snakeCased(field)]),
  );
}

function eventView({ seq, at, type, data }: JournalEntry) {
  return { seq, at: new Date(at).toISOString(), type, data: snakeCased(data) };
}

export function runRoutes({ runs }: ApiParts): Hono {
  return new Hono().get('/:id/events', async (context) => {
    const id = context.req.param('id');
    const query = context.req.query();
    const { cursor, limit } = validated(page, {
      ...query,
      cursor: context.req.header('last-event-id') ?? query.cursor,
    });
    const read = async (after: number) => {
      const { entries, ended } = (await runs.journal(id, after, limit + 1)) ?? notFound(`run ${id}`);
      return { events: entries.slice(0, limit).map(eventView), hasMore: entries.length > limit, ended };
    };
    const first = await read(cursor);
    if (!context.req.header('accept')?.includes('text/event-stream')) {
      return context.json({ events: first.events, next: first.hasMore ? cursor + limit : null });
    }
    // An `EventSource` reconnects whenever a stream ends, until it gets this status.
    if (first.ended && first.events.length === 0) return context.body(null, 204);

    return streamSSE(context, async (stream) => {
      for (let after = cursor; !stream.aborted; ) {
        const { events, hasMore, ended } = await read(after);
        for (const event of events) await stream.writeSSE({ id: String(event.seq), data: JSON.stringify(event) });
        after += events.length;
        if (hasMore) continue;
        if (ended) return;
        await setTimeout(FOLLOW_MS);
      }
    });
  });
}
