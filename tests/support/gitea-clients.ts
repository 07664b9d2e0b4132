/** Ways to reach the real Gitea other than straight to its API. */

import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { onTestFinished } from 'vitest';
import { until } from './until.ts';

/**
 * A proxy in front of Gitea, for the current test. `requests` lists what passed, as `METHOD path`. `loseReply` lets the
 * next request that matches through and cuts off its reply, and `answer` answers the next in Gitea's place.
 */
export async function startRelay(gitea) {
  const requests = [];
  const faults = [];
  const server = createServer((request, response) => {
    const line = `${request.method} ${request.url}`;
    requests.push(line);
    const at = faults.findIndex(({ pattern }) => pattern.test(line));
    const [fault] = at < 0 ? [] : faults.splice(at, 1);
    if (fault?.status) return void response.writeHead(fault.status, fault.headers).end(fault.body);
    const onward = send(new URL(request.url, gitea.url), { method: request.method, headers: request.headers });
    onward.on('response', (reply) => {
      if (fault) response.destroy();
      else reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    request.pipe(onward.on('error', () => response.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return {
    apiUrl: gitea.apiUrl.replace(/:\d+/, `:${server.address().port}`),
    requests,
    loseReply: (pattern) => faults.push({ pattern }),
    answer: (pattern, status, headers = {}, body = '') => faults.push({ pattern, status, headers, body }),
  };
}

/** Signs in to Gitea's pages, and gives a way to submit their forms. Some things can only be done there. */
export async function browserOf(gitea, login) {
  const cookies = new Map();
  async function visit(path, fields) {
    const response = await fetch(`${gitea.url}${path}`, {
      method: fields ? 'POST' : 'GET',
      headers: { cookie: [...cookies].map((cookie) => cookie.join('=')).join('; ') },
      body: fields && new URLSearchParams({ _csrf: cookies.get('_csrf') ?? '', ...fields }),
      redirect: 'manual',
    });
    for (const cookie of response.headers.getSetCookie()) cookies.set(...cookie.split(';')[0].split('='));
    const page = await response.text();
    if (response.status >= 400) throw new Error(`${path}: ${response.status} ${page.slice(0, 200)}`);
  }
  await visit('/user/login', { user_name: login, password: gitea.password });
  await visit('/user/settings');
  return visit;
}

/** Plays a runner of Gitea Actions: takes the repository's next job, logs these lines, and fails it. */
export async function failNextJob(gitea, { as }, lines) {
  let headers = {};
  async function call(name, body) {
    const response = await fetch(`${gitea.url}/api/actions/runner.v1.RunnerService/${name}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${name}: ${response.status} ${await response.text()}`);
    return response.json();
  }
  const { token } = await as('owner')('POST', '/actions/runners/registration-token');
  const { runner } = await call('Register', { name: 'runner', token, labels: ['linux'] });
  headers = { 'x-runner-uuid': runner.uuid, 'x-runner-token': runner.token };
  const { id } = await until(async () => (await call('FetchTask', {})).task);
  const time = new Date().toISOString();
  await call('UpdateLog', { taskId: id, index: 0, rows: lines.map((content) => ({ time, content })), noMore: true });
  await call('UpdateTask', { state: { id, result: 'RESULT_FAILURE', stoppedAt: time } });
}
