import { type Context, Hono } from 'hono';
import { methodNotAllowed } from 'hono/method-not-allowed';
import { prettyJSON } from 'hono/pretty-json';
import { secureHeaders } from 'hono/secure-headers';
import { Outage, Refusal } from '../../core/errors.ts';
import type { Log } from '../../core/ports/log.ts';
import { redisRefusal } from '../../support/redis-refusal.ts';
import { requireToken, signIn } from './auth.ts';
import { boardRoutes } from './board-routes.ts';
import { healthRoutes } from './health.ts';
import { ApiError, notFound } from './http.ts';
import type { ApiParts } from './parts.ts';
import { pullRoutes } from './pull-routes.ts';
import { runRoutes } from './run-routes.ts';
import { taskRoutes } from './task-routes.ts';

function asApiError(error: Error, log: Log): ApiError {
  if (error instanceof ApiError) return error;
  if (error instanceof Refusal) return new ApiError(400, 'invalid_request', `${error.message} ${error.fix}`);
  const outage = error instanceof Outage ? error : redisRefusal(error);
  if (outage) return new ApiError(503, 'unavailable', outage.message);
  log.error({ err: error }, 'A request failed.');
  return new ApiError(500, 'internal_error', "Drover itself failed. The server's log has the details.");
}

function respondWith(context: Context, { status, code, message }: ApiError): Response {
  if (status === 401) context.header('www-authenticate', 'Bearer');
  return context.json({ error: { code, message } }, status);
}

function wrongMethod(context: Context, methods: string[]): Response {
  const allowed = methods.join(', ');
  context.header('allow', allowed);
  return respondWith(context, new ApiError(405, 'method_not_allowed', `This route takes ${allowed}.`));
}

export function createApi(parts: ApiParts): Hono {
  const { token, board, queue, clock, log } = parts;
  const requireReady = () => {
    const outage = parts.storeOutage();
    if (outage) throw outage;
  };
  const noBoard = new Hono().all('*', () => notFound('built-in board, since `tracker.kind` is not `local`'));

  const indented = prettyJSON({ force: true });
  const app = new Hono();
  return app
    .use(secureHeaders({ strictTransportSecurity: false, contentSecurityPolicy: { defaultSrc: ["'none'"] } }))
    .use((context, next) => (context.req.header('accept')?.includes('text/html') ? indented(context, next) : next()))
    .use(methodNotAllowed({ app, onMethodNotAllowed: wrongMethod }))
    .route('/', healthRoutes(parts.storeOutage))
    .get('/', signIn(token))
    .use('/api/*', requireToken(token), (_, next) => {
      requireReady();
      return next();
    })
    .post('/api/v1/refresh', async (context) => {
      await queue.requestPoll();
      const requested_at = new Date(clock.now()).toISOString();
      return context.json({ queued: true, coalesced: false, requested_at, operations: ['poll', 'reconcile'] }, 202);
    })
    .route('/api/v1/tasks', taskRoutes(parts))
    .route('/api/v1/runs', runRoutes(parts))
    .route('/api/v1/pulls', pullRoutes(parts))
    .route('/api/v1/board/issues', board ? boardRoutes(board, queue) : noBoard)
    .notFound((context) =>
      respondWith(context, new ApiError(404, 'not_found', `There is no route ${context.req.path}.`)),
    )
    .onError((error, context) => respondWith(context, asApiError(error, log)));
}
