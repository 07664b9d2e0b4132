import { expect, it } from 'vitest';
import { until } from '../../support/until.ts';
import { noticesOnce, settles } from '../runs/support.ts';
import { ask, bash, call, finish, held, textOf, together, write } from '../support/model.ts';
import { drover } from '../support/process.ts';
import { ACP, COMMAND, startAgentWorld } from './support.ts';

const ownReplies = ({ messages }) => messages.filter(({ role }) => role === 'assistant').length;

it('an ACP agent is held to the rules, reads every comment, asks, plans first, and remembers', async () => {
  const [early, silent] = [held(finish('Too early.')), held({ text: 'Too early again.' })];
  const world = await startAgentWorld(
    {
      Talk: [bash('touch a.txt'), early, ask('Which?'), silent, { text: 'Added a.' }],
      Rules: [bash('rm README.md'), bash('echo ran >> a.txt'), bash('echo ran >> a.txt'), finish(), finish()],
      Plan: [
        together(write('a.txt'), bash('touch b.txt')),
        finish('The plan.'),
        finish('The plan.'),
        write('c.txt'),
        finish(),
      ],
    },
    { settings: { agent: ACP, permissions: { commands: { rm: 'deny', echo: 'ask' } } } },
  );
  const filesOf = async (issue, runs) => world.repository.files((await settles(world, issue, 'review', runs)).branch);
  const comment = async (issue, step, body) => {
    await step.reached;
    await world.comment(issue, body);
    await until(async () => (await world.redis.keys('*inbox*')).length > 0);
    step.release();
  };

  const talk = await world.readyFor('acp', 'Talk');
  await comment(talk, early, 'Mind the gap.');
  expect(await settles(world, talk, 'waiting')).toMatchObject({ reason_code: 'question' });
  expect(world.news('Talk')[0]).toMatch(/Drover commits the working tree.*Your task is issue/s);
  expect(world.news('Talk')[2]).toMatch(/^Not yet.*Mind the gap/s);
  await world.comment(talk, 'The first.');
  await comment(talk, silent, 'And the step.');
  expect(await filesOf(talk, 2)).toEqual(['README.md', 'a.txt']);
  expect(world.asked.Talk.map(ownReplies)).toEqual([0, 1, 2, 3, 3]);
  expect(textOf(world.asked.Talk[4]).match(/Mind the gap|The first|And the step|You called/g)).toEqual([
    'Mind the gap',
    'The first',
    'And the step',
  ]);
  expect((await world.pull(talk)).body).toContain('Added a.');
  expect(await world.steps(talk)).toBe('bash finish! ask end_turn end_turn end_turn');

  const [rules, plan] = [await world.readyFor('acp', 'Rules'), await world.readyFor('acp', 'Plan', 'plan-first')];
  expect(await settles(world, rules, 'waiting')).toMatchObject({ reason_code: 'approval' });
  expect(await settles(world, plan, 'waiting')).toMatchObject({ reason_code: 'plan_approval' });
  for (const issue of [rules, plan]) await world.comment(issue, '@drover approve');
  expect(await filesOf(rules, 2)).toEqual(['README.md', 'a.txt']);
  expect(world.repository.read((await world.task(rules)).branch, 'a.txt')).toBe('ran');
  expect(world.news('Rules')[2]).toMatch(/forbids `rm README.md`.*approved it, once.*echo ran/s);
  expect(await filesOf(plan, 2)).toEqual(['README.md', 'c.txt']);
  expect(world.news('Plan')[0]).toContain('only planning');
  expect(world.news('Plan')[2]).toMatch(/no file may change.*changes to files were undone/s);
  expect(world.news('Plan')[3]).not.toContain('only planning');
});

it("an agent is told a summary when its memory is of no use, or is another agent's", async () => {
  const story = () => [bash('echo one > a.txt'), call('plan', { steps: [] }), ask('Which?'), finish()];
  const forgetful = { ...ACP, command: `FORGETFUL=1 ${ACP.command}` };
  const world = await startAgentWorld(
    { Lost: story(), Switched: story() },
    { settings: { agents: { acp: ACP, forgetful, other: COMMAND } } },
  );
  const issues = { Lost: await world.readyFor('forgetful', 'Lost'), Switched: await world.readyFor('acp', 'Switched') };
  for (const issue of Object.values(issues)) await settles(world, issue, 'waiting');
  await world.edit(issues.Switched, { labels: ['agent:other'] });

  for (const [title, issue] of Object.entries(issues)) {
    await world.comment(issue, 'The first.');
    const { branch } = await settles(world, issue, 'review', 2);
    expect(world.repository.read(branch, 'a.txt')).toBe('one');
    expect(world.asked[title].map(ownReplies)).toEqual([0, 1, 2, 0]);
    expect(world.news(title)[3]).toMatch(
      /Your task is.*\[You called bash] {"command":"echo one > a.txt"}.*\[You asked] Which\?.*The first\./s,
    );
    expect(await noticesOnce(world, issue, 2)).toHaveLength(2);
  }
  expect(world.news('Switched')[3]).toContain('$DROVER_TOOLS_URL');
});

it('an agent that goes in circles is stopped, and a pause parks one at its next step', async () => {
  const paused = held(bash('touch b.txt'));
  const world = await startAgentWorld(
    { Circles: Array(20).fill(bash('ls')), Pause: [bash('touch a.txt'), paused, finish()] },
    { settings: { agent: ACP } },
  );
  const command = (name) => drover([name, '--workflow', world.workflowFile], { env: world.env });
  const [circles, pause] = [await world.readyFor('acp', 'Circles'), await world.readyFor('acp', 'Pause')];
  expect(await settles(world, circles, 'waiting')).toMatchObject({ reason_code: 'agent_stalled' });
  expect((await noticesOnce(world, circles, 1))[0]).toContain('kept making the same call');

  await paused.reached;
  await command('pause');
  paused.release();
  await until(() => world.process.stdout.includes('The run was paused'));
  await command('resume');
  expect(world.repository.files((await settles(world, pause, 'review')).branch)).toEqual(['README.md', 'a.txt']);
  expect(world.news('Pause')[2]).toMatch(/touch a.txt.*new sandbox/s);
});
