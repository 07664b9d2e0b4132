import type { Context, Hono } from 'hono';
import { etag } from 'hono/etag';
import type { z } from 'zod';
import { jsonBody, validated } from './http.ts';

interface Call<Query, Body> {
  /** The value of the path's parameter. No route has more than one. */
  param: string;
  query: Query;
  body: Body;
  context: Context;
}

/** One route. Its schemas validate requests, type the handler, and make the OpenAPI description. */
export interface Route<Query = unknown, Body = unknown, Reply = unknown> {
  /** The OpenAPI `operationId`. */
  id: string;
  method: 'GET' | 'POST' | 'PATCH';
  /** In Hono's notation. */
  path: string;
  summary: string;
  query?: z.ZodType<Query> & z.ZodObject;
  body?: z.ZodType<Body>;
  status?: 201 | 202;
  /** Null for a route that never answers in JSON. */
  reply: z.ZodType<Reply> | null;
  /** What the handler answers with when it makes a `Response` itself. */
  mediaType?: string;
  isOpen?: true;
  handle(call: Call<Query, Body>): Promise<NoInfer<Reply> | Response>;
}

export function route<Query, Body, Reply>(definition: Route<Query, Body, Reply>): Route {
  return definition;
}

export function mount(app: Hono, { method, path, query, body, status, mediaType, handle }: Route): void {
  // A tag is a digest of the whole reply, which a stream does not have.
  if (method === 'GET' && !mediaType) app.get(path, etag());
  app.on(method, path, async (context) => {
    const reply = await handle({
      param: Object.values<string>(context.req.param())[0] ?? '',
      query: query && validated(query, context.req.query()),
      body: body && (await jsonBody(context, body)),
      context,
    });
    if (reply instanceof Response) return reply;
    return context.json(reply, status ?? 200, { 'cache-control': 'private, no-cache' });
  });
}
