import { z } from 'zod';
import type { Card, CardComment } from '../../core/ports/board.ts';
import { boardView, type IssueComment, type IssueView, issueComment, issueView } from '../insight/schemas/board.ts';
import { iso } from '../insight/views/parts.ts';
import { notFound } from './http.ts';
import type { ApiParts } from './parts.ts';
import { boardQuery, issueChanges, newComment, newIssue } from './requests.ts';
import { type Route, route } from './route.ts';

function renamed<Body extends z.infer<typeof issueChanges>>({ blocked_by, ...rest }: Body) {
  return { ...rest, ...(blocked_by && { blockedBy: blocked_by }) };
}

function commentView({ id, author, body, createdAt, received }: CardComment): IssueComment {
  return { id, author, body, created_at: iso(createdAt), received };
}

function cardView(card: Card): IssueView {
  const { identifier, title, description, column, labels, priority, blockedBy, links } = card;
  const comments = card.comments.map(commentView);
  return { identifier, title, description, column, labels, priority, blocked_by: blockedBy, links, comments };
}

export function boardRoutes({ board, views, queue }: ApiParts): Route[] {
  const builtIn = () => board ?? notFound('built-in board, since `tracker.kind` is not `local`');
  const missing = (identifier: string) => notFound(`issue ${identifier} on the board`);
  /** A write is acted on at once, whatever the polling interval. */
  const written = <Reply>(reply: Reply) => queue.requestPoll().then(() => reply);
  return [
    route({
      id: 'getBoard',
      method: 'GET',
      path: '/api/v1/board',
      summary: 'The columns and cards of any board. Of a remote one, only the issues that have a task',
      query: boardQuery,
      reply: boardView,
      handle: ({ query }) => views.board(query),
    }),
    route({
      id: 'listIssues',
      method: 'GET',
      path: '/api/v1/board/issues',
      summary: 'Every issue of the built-in board',
      reply: z.object({ issues: z.array(issueView) }),
      handle: async () => ({ issues: (await builtIn().cards()).map(cardView) }),
    }),
    route({
      id: 'createIssue',
      method: 'POST',
      path: '/api/v1/board/issues',
      summary: 'Add an issue to the built-in board',
      body: newIssue,
      status: 201,
      reply: issueView,
      handle: async ({ body }) => written(cardView(await builtIn().create(renamed(body)))),
    }),
    route({
      id: 'getIssue',
      method: 'GET',
      path: '/api/v1/board/issues/:identifier',
      summary: 'An issue of the built-in board',
      reply: issueView,
      handle: async ({ param }) => cardView((await builtIn().card(param)) ?? missing(param)),
    }),
    route({
      id: 'updateIssue',
      method: 'PATCH',
      path: '/api/v1/board/issues/:identifier',
      summary: 'Edit or move an issue of the built-in board',
      body: issueChanges,
      reply: issueView,
      handle: async ({ param, body }) =>
        written(cardView((await builtIn().update(param, renamed(body))) ?? missing(param))),
    }),
    route({
      id: 'createComment',
      method: 'POST',
      path: '/api/v1/board/issues/:identifier/comments',
      summary: 'Comment on an issue of the built-in board',
      body: newComment,
      status: 201,
      reply: issueComment,
      handle: async ({ param, body }) =>
        written(commentView((await builtIn().addComment(param, body.body)) ?? missing(param))),
    }),
  ];
}
