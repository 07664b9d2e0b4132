import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { methodNotAllowed } from 'hono/method-not-allowed';
import { prettyJSON } from 'hono/pretty-json';
import { secureHeaders } from 'hono/secure-headers';
import { Outage, Refusal } from '../../core/errors.ts';
import type { Log } from '../../core/ports/log.ts';
import { redisRefusal } from '../../support/redis-refusal.ts';
import { Credentials, unauthorized } from './auth.ts';
import { boardRoutes } from './board-routes.ts';
import { healthRoute } from './health.ts';
import { ApiError } from './http.ts';
import { monitoringRoutes } from './monitoring-routes.ts';
import { withDescription } from './openapi.ts';
import { CONTENT_POLICY, servePage, wantsHtml } from './page.ts';
import type { ApiParts, WebhookParts } from './parts.ts';
import { LOCAL_PULL_PATH, pullRoutes } from './pull-routes.ts';
import { mount, type Route } from './route.ts';
import { runRoutes } from './run-routes.ts';
import { requireOwnHost, requireSameOrigin } from './site.ts';
import { taskRoutes } from './task-routes.ts';
import { webhookRoute } from './webhook-route.ts';

/** Any other path belongs to the page. */
const NOT_THE_PAGE = /^\/(api|metrics|healthz|webhooks)(\/|$)/;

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

function guard({ site, storeOutage }: ApiParts, credentials: Credentials): MiddlewareHandler {
  return (context, next) => {
    requireSameOrigin(context, site);
    if (!credentials.areIn(context)) throw unauthorized();
    const outage = storeOutage();
    if (outage) throw outage;
    return next();
  };
}

function openRoutes(parts: WebhookParts): Route[] {
  return [healthRoute(parts.storeOutage), webhookRoute(parts)];
}

function noRoute(context: Context): Response {
  return respondWith(context, new ApiError(404, 'not_found', `There is no route ${context.req.path}.`));
}

/** All that `server.webhook_port` serves. Nothing in it takes the token, or tells anything of the work. */
export function createWebhookApi(parts: WebhookParts): Hono {
  const app = new Hono();
  app.use(methodNotAllowed({ app, onMethodNotAllowed: wrongMethod }));
  for (const route of openRoutes(parts)) mount(app, route);
  return app.notFound(noRoute).onError((error, context) => respondWith(context, asApiError(error, parts.log)));
}

export function createApi(parts: ApiParts): Hono {
  const credentials = new Credentials(parts.token);
  const routes = withDescription([
    ...openRoutes(parts),
    ...[boardRoutes, taskRoutes, pullRoutes, runRoutes, monitoringRoutes].flatMap((routesOf) => routesOf(parts)),
  ]);
  const headers = { strictTransportSecurity: false, referrerPolicy: 'same-origin', xFrameOptions: 'DENY' };
  const indented = prettyJSON({ force: true });

  const app = new Hono();
  app.use(secureHeaders({ ...headers, contentSecurityPolicy: CONTENT_POLICY }));
  app.use((context, next) => (wantsHtml(context) ? indented(context, next) : next()));
  app.use(methodNotAllowed({ app, onMethodNotAllowed: wrongMethod }));
  for (const route of routes) if (route.isOpen) mount(app, route);
  app.use((context, next) => {
    requireOwnHost(context, parts.site);
    return next();
  });
  app.get(LOCAL_PULL_PATH, async (context, next) =>
    wantsHtml(context) ? context.redirect(`/pulls/${context.req.param('number')}`) : next(),
  );
  for (const path of ['/api/*', '/metrics']) app.use(path, guard(parts, credentials));
  for (const route of routes) if (!route.isOpen) mount(app, route);
  app.use(async (context) => {
    const { method, path } = context.req;
    if (!NOT_THE_PAGE.test(path) && ['GET', 'HEAD'].includes(method)) return servePage(context, credentials, parts);
    return noRoute(context);
  });
  return app.onError((error, context) => respondWith(context, asApiError(error, parts.log)));
}
