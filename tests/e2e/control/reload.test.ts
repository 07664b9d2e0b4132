import { writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { until } from '../../support/until.ts';
import { ask, held, issueOf } from '../support/model.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { startWorld } from '../support/world.ts';

describe('a change to the workflow', () => {
  it('applies with no restart, to issues that have not changed too', async () => {
    const step = held(ask('Really?'));
    const world = await startWorld({
      script: [step],
      settings: { agent: { max_concurrent_agents: 1 }, tracker: { required_labels: ['agent'] } },
    });
    const { model } = world;
    const [unlabelled, running] = [await world.ready(), await world.ready({ labels: ['agent'] })];
    await step.reached;

    world.configure({
      agent: { max_concurrent_agents: 2 },
      tracker: { required_labels: [] },
      models: { default: { name: 'newer' } },
    });
    await until(() => model.requests.length === 2);
    expect(model.requests.map((request) => [issueOf(request), request.model])).toEqual([
      [running, 'scripted'],
      [unlabelled, 'newer'],
    ]);
    step.release();
    await world.reaches(running, 'waiting', 1);
  });

  it('keeps the last good settings while the file is broken or names a wrong column', async () => {
    const world = await startWorld({ site: linearAndGitHub, script: [ask('Really?')] });
    const logged = (pattern, count = 1) => until(() => world.process.stdout.split(pattern).length > count);
    const worksWith = async (name) => {
      await world.inColumn(await world.ready(), 'Needs Input');
      expect(world.model.requests.at(-1).model).toBe(name);
    };

    writeFileSync(world.workflowFile, '---\ntracker: [unclosed\n---\n');
    await logged('last good settings stay in force');
    await worksWith('scripted');

    world.configure({ tracker: { columns: { needs_input: 'Needs Inptu' } }, models: { default: { name: 'newer' } } });
    await logged(/Needs Inptu.*Needs Input/);
    await worksWith('scripted');

    world.configure({ tracker: { columns: { needs_input: 'Needs Input' } } });
    await logged('Reloaded the workflow');
    await worksWith('newer');
  });
});
