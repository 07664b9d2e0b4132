import { Hono } from 'hono';
import { z } from 'zod';
import type { BuiltInBoard, Card, CardComment } from '../../core/ports/board.ts';
import type { Queue } from '../../core/ports/queue.ts';
import { jsonBody, notFound } from './http.ts';

const words = z.string().refine((text) => text.trim() !== '', 'It may not be empty');

const fields = z.strictObject({
  title: words.max(1000),
  description: z
    .string()
    .nullable()
    .transform((text) => text ?? ''),
  column: z.string(),
  labels: z.array(words),
  priority: z
    .int()
    .min(0)
    .max(4)
    .nullable()
    .transform((priority) => priority || null),
  blocked_by: z.array(z.string()),
});

const changes = fields.partial();
const newIssue = changes.required({ title: true });
const newComment = z.strictObject({ body: words });

function renamed<Body extends z.infer<typeof changes>>({ blocked_by, ...rest }: Body) {
  return { ...rest, ...(blocked_by && { blockedBy: blocked_by }) };
}

function commentView({ id, author, body, received }: CardComment) {
  return { id, author, body, received };
}

function cardView({ identifier, title, description, column, labels, priority, blockedBy, links, comments }: Card) {
  return {
    identifier,
    title,
    description,
    column,
    labels,
    priority,
    blocked_by: blockedBy,
    links,
    comments: comments.map(commentView),
  };
}

export function boardRoutes(board: BuiltInBoard, queue: Queue): Hono {
  const missing = (identifier: string) => notFound(`issue ${identifier} on the board`);
  return new Hono()
    .use(async (context, next) => {
      await next();
      if (context.req.method !== 'GET' && context.res.ok) await queue.requestPoll();
    })
    .get('/', async (context) => context.json({ issues: (await board.cards()).map(cardView) }))
    .post('/', async (context) => {
      return context.json(cardView(await board.create(renamed(await jsonBody(context, newIssue)))), 201);
    })
    .get('/:identifier', async (context) => {
      const identifier = context.req.param('identifier');
      return context.json(cardView((await board.card(identifier)) ?? missing(identifier)));
    })
    .patch('/:identifier', async (context) => {
      const identifier = context.req.param('identifier');
      const card = await board.update(identifier, renamed(await jsonBody(context, changes)));
      return context.json(cardView(card ?? missing(identifier)));
    })
    .post('/:identifier/comments', async (context) => {
      const identifier = context.req.param('identifier');
      const comment = await board.addComment(identifier, (await jsonBody(context, newComment)).body);
      return context.json(commentView(comment ?? missing(identifier)), 201);
    });
}
