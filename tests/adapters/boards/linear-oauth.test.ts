import { expect, onTestFinished, test, vi } from 'vitest';
import { issueLinearToken } from '../../../adapters/boards/linear/oauth.ts';
import { RenewedToken } from '../../../adapters/credentials/renewed-token.ts';
import { Misconfiguration, Outage } from '../../../core/errors.ts';
import { startLinear } from '../../doubles/linear/server.ts';
import { boardOn, failureOf, rateBudgetInMemory } from './drivers.ts';

const DAY = 86_400_000;

function appBoardOn(linear, changes = {}) {
  const { url, clientId, clientSecret } = linear;
  const client = { endpoint: url, clientId, clientSecret, rateBudget: rateBudgetInMemory(), ...changes };
  const { source } = new RenewedToken(() => issueLinearToken(client));
  const oauth = { clientId, clientSecret: { ref: '$SECRET' } };
  return boardOn(linear, { oauth, token: source, endpoint: client.endpoint, rateBudget: client.rateBudget });
}

async function withIssue() {
  const linear = await startLinear();
  return { linear, board: appBoardOn(linear), id: linear.createIssue({ title: 'One' }).id };
}

test('rotation: concurrent calls share each new token, and every write lands once', async () => {
  const { linear, board, id } = await withIssue();
  const writeFive = (round) => Promise.all([...'abcde'].map((key) => board.ensureComment(id, key + round, 'Hello')));
  await writeFive(0);
  for (const round of [1, 2, 3]) {
    linear.beforeNext('commentCreate', () => linear.tokens.expireAll());
    await writeFive(round);
  }
  expect(linear.tokens.issued).toHaveLength(4);
  expect(linear.issue(id).comments).toHaveLength(20);
});

test('a call outlasts the loss of its second token, and gives way when no token works', async () => {
  const { linear, board, id } = await withIssue();
  const expireBeforeNext = (count) => {
    for (let each = 0; each < count; each++) linear.beforeNext('commentCreate', () => linear.tokens.expireAll());
  };
  expireBeforeNext(2);
  await board.ensureComment(id, 'first', 'Hello');

  expireBeforeNext(4);
  expect(await failureOf(board.ensureComment(id, 'second', 'Hello'))).toBeInstanceOf(Outage);
  await board.ensureComment(id, 'second', 'Hello');
  expect(linear.issue(id).comments).toHaveLength(2);
});

test('a token is kept until shortly before it expires', async () => {
  const { linear, board, id } = await withIssue();
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const tokensAfter = async (ms) => {
    vi.setSystemTime(Date.now() + ms);
    await board.issue(id);
    return linear.tokens.issued.length;
  };
  expect([await tokensAfter(0), await tokensAfter(29 * DAY), await tokensAfter(DAY - 60_000)]).toEqual([1, 1, 2]);
  expect(linear.requests.filter((request) => request.refusedFor)).toEqual([]);
});

test('a wrong secret is named by its setting, and not shown', async () => {
  const linear = await startLinear();
  const error = await failureOf(appBoardOn(linear, { clientSecret: 'not-the-secret' }).connect());
  expect(error).toBeInstanceOf(Misconfiguration);
  expect(error.message).toContain('tracker.provider.client_secret');
  expect(error.message + error.fix).not.toContain('not-the-secret');
});

test('the secret follows no redirect, and goes over plain HTTP only to names known to be this machine', async () => {
  const linear = await startLinear();
  linear.replaceNextReply('oauth/token', { status: 307, headers: { location: '/oauth/token' }, body: '' });
  await expect(appBoardOn(linear).connect()).rejects.toThrow('tracker.provider.endpoint has no oauth/token');
  const endpoint = linear.url.replace('127.0.0.1', '[::ffff:127.0.0.1]');
  await expect(appBoardOn(linear, { endpoint }).connect()).rejects.toThrow('is not an https URL');
  expect(linear.requests).toHaveLength(1);
});

test.each([
  ['an error page', { status: 503, body: '<html>Unavailable</html>' }, 'HTTP 503'],
  ['a reply with no token', { status: 200, body: {} }, 'no token'],
  ['a rate limit', { status: 429, body: '' }, 'rate limit'],
])('%s in place of a token is an outage, and is not remembered', async (_what, reply, words) => {
  const linear = await startLinear();
  const rateBudget = { admit: async () => {}, pauseUntil: async () => {}, note() {} };
  const board = appBoardOn(linear, { rateBudget });
  linear.replaceNextReply('oauth/token', reply);
  const error = await failureOf(board.connect());
  expect(error).toBeInstanceOf(Outage);
  expect(error.message).toContain(words);
  await board.connect();
});
