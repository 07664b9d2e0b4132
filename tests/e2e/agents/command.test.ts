import { expect, it } from 'vitest';
import { until } from '../../support/until.ts';
import { noticesOnce, recorded, settles } from '../runs/support.ts';
import { bash, call, finish, held, together } from '../support/model.ts';
import { MODEL_KEY } from '../support/world.ts';
import { ACP, COMMAND, startAgentWorld } from './support.ts';

const shell = (command, kind = 'command') => ({ kind, command });

it('any program can be the agent, and one that fails says why', async () => {
  const hello = '{"id":1,"result":{"protocolVersion":2}}';
  const request =
    '{"id":9,"method":"session/request_permission","params":{"toolCall":{"toolCallId":"a"},"options":[]}}';
  const failing = {
    crashes: [shell('touch kept.txt; echo Half way; echo Boom >&2; exit 3'), /exit status 3.*Half way\nBoom/s],
    missing: [
      shell('no-such-agent', 'acp'),
      /could not be started.*no-such-agent.*agent\.command|agent\.command.*no-such-agent/s,
    ],
    floods: [shell('head -c 17000000 /dev/zero', 'acp'), /a line of more than 16 MiB/],
    hoards: [shell(`yes '${request}' | head -n 5000; cat >/dev/null`, 'acp'), /too many calls open/],
    newer: [shell(`read line; echo '${hello}'; cat >/dev/null`, 'acp'), /speaks version 2 of ACP/],
  };
  const agents = Object.fromEntries(Object.entries(failing).map(([name, [agent]]) => [name, agent]));
  const plain = shell(
    'if grep -q "They failed" "$DROVER_PROMPT_FILE"; then touch b.txt; else env > a.txt; fi; echo "All done."',
  );
  const world = await startAgentWorld(
    { Tools: [bash('touch b.txt'), together(call('finish', {}), finish('Added b.', { title: 'Add b' }))] },
    { repo: { checks: ['test -e b.txt'] }, settings: { agents: { ...agents, plain, tools: COMMAND } } },
  );

  const [simple, withTools] = [await world.readyFor('plain', 'Plain'), await world.readyFor('tools', 'Tools')];
  const { branch, verification } = await settles(world, simple, 'review');
  expect(verification).toBe('passed');
  expect(world.repository.files(branch)).toEqual(['README.md', 'a.txt', 'b.txt']);
  expect(world.repository.read(branch, 'a.txt')).toContain('DROVER_MODEL=scripted');
  expect(world.repository.read(branch, 'a.txt')).not.toContain(MODEL_KEY);
  expect((await world.pull(simple)).body).toContain('All done.');
  await settles(world, withTools, 'review');
  expect(await world.pull(withTools)).toMatchObject({ title: expect.stringContaining('Add b') });
  expect(await world.steps(withTools)).toBe('command finish! finish end_turn');

  await Promise.all(
    Object.entries(failing).map(async ([name, [, words]]) => {
      const issue = await world.readyFor(name, name);
      expect(await settles(world, issue, 'waiting')).toMatchObject({ reason_code: 'agent_failed' });
      expect(await noticesOnce(world, issue, 1)).toEqual([expect.stringMatching(words)]);
      if (name !== 'crashes') return;
      await world.edit(issue, { labels: ['agent:plain'] });
      await world.comment(issue, '@drover retry');
      expect(world.repository.files((await settles(world, issue, 'review', 2)).branch)).toContain('kept.txt');
    }),
  );
});

it('limits, a stop and a refusal end the run, and an outage is waited out', async () => {
  const costly = { ...bash('touch a.txt'), usage: { input: 1_000, output: 200_000 } };
  const [recovered, stopped] = [held(finish()), held(finish())];
  const world = await startAgentWorld(
    {
      Budget: [costly, finish()],
      Steps: Array.from({ length: 9 }, (_, index) => bash(`echo ${index}`)),
      Key: [{ status: 401, message: 'Bad key.' }],
      Outage: [bash('touch a.txt'), { status: 503, message: 'Overloaded.' }, recovered],
      Stop: [bash('touch a.txt; echo $PPID'), stopped, finish()],
    },
    { settings: { agent: ACP, agents: { command: COMMAND }, budget: { issue_usd: 1, run_steps: 6 } } },
  );
  const waitsFor = async (title, reason_code, agent = 'acp') => {
    const issue = await world.readyFor(agent, title);
    expect(await settles(world, issue, 'waiting')).toMatchObject({ reason_code });
    return issue;
  };
  const deliversA = async (issue, runs) =>
    expect(world.repository.files((await settles(world, issue, 'review', runs)).branch)).toContain('a.txt');

  const [spent, long] = await Promise.all([
    waitsFor('Budget', 'budget', 'command'),
    waitsFor('Steps', 'step_limit'),
    waitsFor('Key', 'model_failed'),
  ]);
  expect(await recorded(world, long, 'model_call')).toHaveLength(3);
  await world.comment(spent, '@drover budget 5');
  await deliversA(spent, 2);

  const [outage, stop] = [await world.readyFor('acp', 'Outage'), await world.readyFor('command', 'Stop')];
  await recovered.reached;
  await world.taskOnce(outage, ({ reason_code }) => reason_code === 'outage');
  recovered.release();
  await deliversA(outage, 1);
  expect(await recorded(world, outage, 'prepared')).toHaveLength(1);

  const pid = Number((await stopped.reached).messages.at(-1).output);
  process.kill(pid, 0);
  await world.comment(stop, '@drover stop');
  await until(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH') ?? true);
  await world.comment(stop, '@drover retry');
  await deliversA(stop, 2);
});

it('a program that runs past the limit of minutes is stopped', async () => {
  const world = await startAgentWorld({}, { settings: { agent: shell('sleep 600'), budget: { run_minutes: 0.005 } } });
  expect(await settles(world, await world.ready(), 'waiting')).toMatchObject({ reason_code: 'time_limit' });
});
