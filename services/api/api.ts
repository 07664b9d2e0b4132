import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { Outage, Refusal } from '../../core/errors.ts';
import type { Log } from '../../core/ports/log.ts';
import { redisRefusal } from '../../support/redis-refusal.ts';
import { requireToken, signIn } from './auth.ts';
import { boardRoutes } from './board-routes.ts';
import { ApiError, notFound } from './http.ts';
import type { ApiParts } from './parts.ts';
import { pullRoutes } from './pull-routes.ts';
import { runRoutes } from './run-routes.ts';
import { taskRoutes } from './task-routes.ts';

const BODY_BYTES = 1024 * 1024;

function asApiError(error: Error, log: Log): ApiError {
  if (error instanceof ApiError) return error;
  if (error instanceof Refusal) return new ApiError(400, 'invalid_request', `${error.message} ${error.fix}`);
  const outage = error instanceof Outage ? error : redisRefusal(error);
  if (outage) return new ApiError(503, 'unavailable', outage.message);
  log.error({ err: error }, 'A request failed.');
  return new ApiError(500, 'internal_error', "Drover itself failed. The server's log has the details.");
}

export function createApi(parts: ApiParts): Hono {
  const { token, board, queue, log } = parts;
  const requireReady = () => {
    const outage = parts.storeOutage();
    if (outage) throw outage;
  };
  const tooLarge = () => {
    throw new ApiError(413, 'too_large', 'The body is larger than 1 MiB.');
  };
  const noBoard = new Hono().all('*', () => notFound('built-in board, since `tracker.kind` is not `local`'));

  return new Hono()
    .use(secureHeaders({ strictTransportSecurity: false, contentSecurityPolicy: { defaultSrc: ["'none'"] } }))
    .get('/healthz', (context) => {
      requireReady();
      return context.json({ ok: true });
    })
    .get('/', signIn(token))
    .use('/api/*', requireToken(token), bodyLimit({ maxSize: BODY_BYTES, onError: tooLarge }), (_, next) => {
      requireReady();
      return next();
    })
    .route('/api/v1/tasks', taskRoutes(parts))
    .route('/api/v1/runs', runRoutes(parts))
    .route('/api/v1/pulls', pullRoutes(parts))
    .route('/api/v1/board/issues', board ? boardRoutes(board, queue) : noBoard)
    .notFound((context) => notFound(`route for ${context.req.method} ${context.req.path}`))
    .onError((error, context) => {
      const { status, code, message } = asApiError(error, log);
      return context.json({ error: { code, message } }, status);
    });
}
