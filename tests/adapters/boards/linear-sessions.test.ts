import { expect, test } from 'vitest';
import { issueLinearToken } from '../../../adapters/boards/linear/oauth.ts';
import { RenewedToken } from '../../../adapters/credentials/renewed-token.ts';
import { Outage, Refusal } from '../../../core/errors.ts';
import { ENV, load } from '../../config/workflow-files.ts';
import { startLinear } from '../../doubles/linear/server.ts';
import { boardOn, failureOf, idsOf, pollerOf, rateBudgetInMemory, requestsMadeBy } from './drivers.ts';

async function withApp(more = { agentSessions: true }) {
  const linear = await startLinear();
  const { url, clientId, clientSecret } = linear;
  const client = { endpoint: url, clientId, clientSecret, rateBudget: rateBudgetInMemory(), ...more };
  const { source } = new RenewedToken(() => issueLinearToken(client));
  const open = () => boardOn(linear, { oauth: { clientId, ...more }, token: source });
  const board = open();
  const poll = pollerOf(board);
  const { id } = linear.createIssue({ title: 'One' });
  linear.advanceClock(60_000);
  await poll();
  return { linear, board, open, poll, id };
}

const gist = ({ comments }) => comments.map(({ author, body, signal }) => `${author.name}: ${signal?.kind ?? body}`);

test('sessions are on for an application with a webhook, and can be turned off or on', async () => {
  const APP = 'client_id: id, client_secret: $KEY';
  const read = async (provider) => {
    const yaml = `tracker: { kind: linear, provider: { team: ENG, ${provider} }, columns: { ready: Todo } }`;
    const { settings, lines } = await load(yaml, { env: { ...ENV, KEY: 'key' } });
    return settings ? Boolean(settings.tracker.oauth?.agentSessions) : lines.join();
  };
  expect(await read(APP)).toBe(false);
  expect(await read(`${APP}, webhook_secret: $KEY`)).toBe(true);
  expect(await read(`${APP}, webhook_secret: $KEY, agent_sessions: false`)).toBe(false);
  expect(await read(`${APP}, agent_sessions: true`)).toBe(true);
  expect(await read('api_key: $KEY, webhook_secret: $KEY')).toBe(false);
  expect(await read('api_key: $KEY, agent_sessions: true')).toContain('An API key cannot have agent sessions');
});

test('an application without them asks for no new scope, and makes no further request', async () => {
  const { linear, board, poll, id } = await withApp({});
  expect(board.sessions).toBeUndefined();
  expect(await requestsMadeBy(linear, poll)).toBe(1);
  expect(() => linear.delegate(id)).toThrow('without the scope app:assignable');
});

test('a poll brings each signal after its words, with its issue, and all that was said only once', async () => {
  const { linear, board, poll, id } = await withApp();
  const thread = linear.comment(id, 'It is slow.', { by: 'grace' });
  const session = linear.delegate(id, { by: 'ada' });
  await board.sessions.ensureActivity(session, 'key', { kind: 'question', text: 'Which?', choices: [] });
  linear.prompt(session, 'This one.', { by: 'ada' });
  linear.prompt(session, 'And that.', { by: 'grace', isComment: false });
  linear.stop(session, { by: 'guest' });
  linear.mention(id, '@app hello');
  linear.mention(id, '@app why?', { parent: thread });

  const changes = await poll();
  expect(gist(changes)).toEqual([
    'Grace: It is slow.',
    'Ada: open',
    'Ada: This one.',
    'Ada: prompt',
    'Grace: And that.',
    'Grace: prompt',
    'Guest: stop',
    'Owner: @app hello',
    'Owner: open',
    'Owner: @app why?',
    'Owner: open',
  ]);
  expect(changes.comments.at(-1).signal.words).toBe('@app why?');
  expect(idsOf(changes.issues)).toEqual([id]);
  // Overlapping polls repeat comments, which the store knows by their ids, and no signal.
  expect(idsOf((await poll()).comments)).toEqual(idsOf(await board.comments(id)));
  expect(idsOf(changes.comments)).toEqual(expect.arrayContaining(idsOf(await board.comments(id))));
});

test("a signal from outside the board comes without its issue or its words, and another agent's not at all", async () => {
  const { linear, poll, id } = await withApp();
  linear.addTeam('OPS', 'Operations');
  linear.addUser('rival');
  linear.mention(linear.createIssue({ title: 'Theirs', team: 'OPS' }).id, '@app hello');
  linear.mention(undefined, '@app in a document', { by: null });
  linear.prompt(linear.delegate(id, { agent: 'rival' }), 'For the rival.', { isComment: false });
  const changes = await poll();
  expect(gist(changes)).toEqual(['Owner: open', 'an automation: open']);
  expect(idsOf(changes.issues)).toEqual([id]);
});

test('all that came while Drover was away is read, and after that a poll costs two requests', async () => {
  const { linear, poll, id } = await withApp();
  const sessions = Array.from({ length: 25 }, () => linear.delegate(id));
  for (const session of sessions) linear.stop(session);
  linear.advanceClock(3_600_000);
  expect((await poll()).comments).toHaveLength(50);
  expect(await requestsMadeBy(linear, async () => expect(gist(await poll())).toEqual([]))).toBe(2);
  linear.dismiss(sessions[0], { by: 'ada' });
  expect(gist(await poll())).toEqual(['Ada: dismiss']);
});

test('each activity shows once in its native form, through a lost reply and a restart', async () => {
  const { linear, board, open, id } = await withApp();
  const session = linear.delegate(id);
  const activities = [
    { kind: 'progress', text: 'Preparing.' },
    { kind: 'action', name: 'bash', subject: 'ls' },
    { kind: 'notice', text: 'The model is down.' },
    { kind: 'question', text: 'May I?', choices: [{ label: 'Yes', reply: '/drover approve' }] },
    { kind: 'failure', text: 'It broke.' },
    { kind: 'result', text: 'Done.' },
  ];
  linear.dropNextReply('agentActivityCreate');
  expect(await failureOf(board.sessions.ensureActivity(session, '0', activities[0]))).toBeInstanceOf(Outage);
  for (const { sessions } of [board, open()]) {
    for (const [index, activity] of activities.entries()) await sessions.ensureActivity(session, `${index}`, activity);
  }
  expect(linear.session(session).activities).toEqual([
    { type: 'thought', body: 'Preparing.', signal: null },
    { type: 'action', action: 'bash', parameter: 'ls', signal: null },
    { type: 'response', body: 'The model is down.', signal: 'continue' },
    { type: 'elicitation', body: 'May I?', signal: 'select', options: [{ label: 'Yes', value: '/drover approve' }] },
    { type: 'error', body: 'It broke.', signal: null },
    { type: 'response', body: 'Done.', signal: null },
  ]);
  linear.dismiss(session);
  expect(await failureOf(board.sessions.ensureActivity(session, 'late', activities[0]))).toBeInstanceOf(Refusal);
});

test("a plan is cut to Linear's limits, and an empty one clears it", async () => {
  const { linear, board, id } = await withApp();
  const session = linear.delegate(id);
  const show = (steps) => board.sessions.ensureActivity(session, 'plan', { kind: 'plan', steps });
  const many = Array.from({ length: 150 }, (_, index) => ({ text: 'x'.repeat(index * 200), status: 'in_progress' }));
  await show([{ text: 'Read', status: 'done' }, ...many]);
  expect(linear.session(session).plan).toHaveLength(100);
  expect(linear.session(session).plan[0]).toEqual({ content: 'Read', status: 'completed' });
  await show([]);
  expect(linear.session(session).plan).toBeNull();
});
