import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { Endpoint, readRequest } from './endpoint.ts';
import { OAuthApplication } from './oauth.ts';
import { peopleOf } from './people.ts';
import { sessionsOf } from './sessions.ts';
import { Webhooks } from './webhooks.ts';
import { Workspace } from './workspace.ts';

const DEFAULTS = {
  /** How far Linear's clock is ahead of ours. The two differ by default, so that code which mixes the two fails. */
  clockSkewMs: -300_000,
  /** Whether a new comment moves its issue's `updatedAt`. Which of the two Linear does is not known. */
  commentsTouchIssue: false,
  /** Whether the id of a deleted comment can never be used again. Not known either. */
  deletedIdsStayTaken: true,
  /** For how long after an issue's creation its changes leave no history. In Linear, three minutes. */
  unrecordedMs: 0,
  /** Of an OAuth token. */
  tokenLifetimeMs: 30 * 86_400_000,
};

const SIGN_IN = { operation: 'oauth/token', type: 'sign-in', fields: [], variables: {} };

/**
 * A Linear workspace on loopback for the current test, with the team ENG. See people.ts for what people can do in it.
 * The test fails if any request broke Linear's schema or needed something that is not implemented.
 */
export async function startLinear(options = {}) {
  const apiKey = `lin_api_${randomBytes(20).toString('hex')}`;
  const workspace = new Workspace({ ...DEFAULTS, ...options });
  const application = new OAuthApplication(workspace);
  const endpoint = new Endpoint(workspace, apiKey, application);
  const requests = [];
  const interceptors = [];
  const uploads = new Map();
  let isDown = false;

  function takeInterceptor({ operation, fields }) {
    const index = interceptors.findIndex(({ name }) => name === operation || fields.includes(name));
    return index === -1 ? {} : interceptors.splice(index, 1)[0];
  }

  async function serve(request, response, body) {
    if (uploads.has(request.url)) return serveUpload(request, response);
    const isSignIn = request.url.endsWith('/oauth/token');
    const { document, summary } = isSignIn ? { summary: { ...SIGN_IN } } : readRequest(body);
    requests.push(summary);
    if (!['/graphql', '/oauth/token'].includes(request.url)) return send(response, { status: 404, body: 'Not Found' });
    if (isDown) return send(response, { status: 503, body: '<html>Service Unavailable</html>' });

    const { before, reply, drop } = takeInterceptor(summary);
    await before?.();
    const answer =
      reply ??
      (isSignIn
        ? application.answer(body)
        : endpoint.answer(request.headers.authorization, document, summary.variables));
    if (answer.refusedFor) summary.refusedFor = answer.refusedFor;
    if (drop) response.destroy();
    else send(response, answer);
  }

  function serveUpload({ url, headers }, response) {
    if (headers.authorization === apiKey) response.end(uploads.get(url));
    else response.writeHead(401).end();
  }

  function send(response, { status, headers, body }) {
    const isText = typeof body === 'string';
    response.writeHead(status, {
      date: new Date(workspace.now()).toUTCString(),
      'content-type': isText ? 'text/html' : 'application/json; charset=utf-8',
      ...headers,
    });
    response.end(isText ? body : JSON.stringify(body));
  }

  const server = createServer((request, response) => {
    text(request)
      .then((body) => serve(request, response, body))
      .catch((error) => {
        // A client that is killed part-way through its request has done nothing wrong.
        if (request.complete) endpoint.faults.push(error.stack);
        response.destroy();
      });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(async () => {
    server.close();
    server.closeAllConnections();
    await once(server, 'close');
    if (endpoint.faults.length > 0) throw new Error([...new Set(endpoint.faults)].join('\n'));
  });

  return {
    url: `http://127.0.0.1:${server.address().port}/graphql`,
    apiKey,
    clientId: application.clientId,
    clientSecret: application.clientSecret,
    /** The application's tokens: `issued`, `valid` and `expireAll()`. */
    tokens: application.tokens,
    /** Set its `url` to have events delivered there. */
    webhooks: new Webhooks(workspace),
    ...peopleOf(workspace),
    ...sessionsOf(workspace, application),
    /** Returns the file's address, which needs the API key. */
    upload(bytes) {
      const path = `/uploads/${uploads.size}`;
      uploads.set(path, bytes);
      return `http://127.0.0.1:${server.address().port}${path}`;
    },

    /**
     * Every request so far, answered or not, as `{operation, type, fields, variables}`. One that was turned away has
     * `refusedFor`, which is `token` or `limit`. The operation that asks for a token is `oauth/token`.
     */
    requests,
    /** Returns the faults so far, which then do not fail the test. */
    takeFaults: () => endpoint.faults.splice(0),

    now: () => workspace.now(),
    advanceClock(ms) {
      workspace.clockSkewMs += ms;
    },
    /** Stamps all that `act` does with one time: a bulk edit or, for a past time, a change that shows up late. */
    at(time, act) {
      workspace.fixedTime = time;
      try {
        return act();
      } finally {
        workspace.fixedTime = undefined;
      }
    },

    rateLimit(ms) {
      endpoint.limitedUntil = workspace.now() + ms;
    },
    setDown(down) {
      isDown = down;
    },
    // Each of these acts once, on the next request with this operation name or top field, such as `commentCreate`.
    /** The request takes effect, and its connection is cut before the reply. */
    dropNextReply: (name) => void interceptors.push({ name, drop: true }),
    /** The request takes no effect, and gets this `{status, headers, body}`. */
    replaceNextReply: (name, reply) => void interceptors.push({ name, reply }),
    /** The request waits for `before`. */
    beforeNext: (name, before) => void interceptors.push({ name, before }),
  };
}
