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
    const read = async (after: number) => (await runs.journal(id, after, limit)) ?? notFound(`run ${id}`);
    const first = await read(cursor);
    if (!context.req.header('accept')?.includes('text/event-stream')) {
      const next = first.entries.length === limit ? cursor + limit : null;
      return context.json({ events: first.entries.map(eventView), next });
    }

    return streamSSE(context, async (stream) => {
      for (let after = cursor; !stream.aborted; ) {
        const { entries, ended } = await read(after);
        for (const entry of entries)
          await stream.writeSSE({ id: String(entry.seq), data: JSON.stringify(eventView(entry)) });
        after += entries.length;
        if (entries.length === limit) continue;
        if (ended) return;
        await setTimeout(FOLLOW_MS);
      }
    });
  });
}
