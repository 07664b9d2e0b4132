import { describe, expect, it } from 'vitest';
import { until } from '../../support/until.ts';
import { ask, bash, deliver, finish, held, newsIn, together, write } from '../support/model.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { createWorld, startWorld } from '../support/world.ts';

const CHANNELS = {
  comment: (world, issue, command, argument = '') => world.comment(issue, `@drover ${command} ${argument}`),
  'the API': (world, issue, command, argument) => world.api('POST', `/tasks/${issue}/commands`, { command, argument }),
};

describe('commands', () => {
  it.each(Object.keys(CHANNELS))('all work by %s', async (channel) => {
    const second = held({ ...bash('true'), usage: { input: 2_000_000, output: 0 } });
    const world = await createWorld({
      settings: { budget: { issue_usd: 1 } },
      script: [
        write('draft.txt', 'Half.\n'),
        second,
        together(write('WORKFLOW.md', 'First try.\n'), finish()),
        together(write('WORKFLOW.md', 'Second try.\n'), finish()),
      ],
    });
    const { model } = world;
    world.configure({ models: { small: { name: 'tiny', base_url: model.url, price: { input: 1, output: 1 } } } });
    await world.start();
    const issue = await world.ready();
    const command = (...words) => CHANNELS[channel](world, issue, ...words);
    const told = (pattern) => until(async () => pattern.test((await world.notices(issue)).at(-1)));
    await second.reached;

    await command('status');
    await until(async () => (await world.statuses(issue)).length === 2);
    expect((await world.statuses(issue))[1]).toContain('Drover: Running');
    await command('approve');
    await told(/Nothing is waiting for approval/);
    await command('stop');
    expect(await world.reaches(issue, 'stopped', 1)).toMatchObject({ reason_code: 'command' });
    await command('model', 'huge');
    await told(/no model called `huge`.*`small`/);
    await command('model', 'small');
    second.release();

    await command('retry');
    await told(/could pass this issue's budget of \$1/);
    expect(model.requests.map((request) => request.model)).toEqual(['scripted', 'scripted', 'tiny']);
    await command('budget', 20);
    await world.reaches(issue, 'waiting', 3);
    await told(/needs approval.*WORKFLOW\.md/s);
    await command('deny');
    await world.reaches(issue, 'waiting', 4);
    expect(newsIn(model.requests.at(-1))).toMatch(/denied.*WORKFLOW\.md/s);
    await command('approve');
    const { branch } = await world.reaches(issue, 'review', 5);
    expect(world.repository.read(branch, 'WORKFLOW.md')).toBe('Second try.');
    expect(world.repository.read(branch, 'draft.txt')).toBe('Half.');
    expect(model.requests).toHaveLength(5);
  });

  it('are listed for an unknown one, ignored in quotes and code, and answered where they were given', async () => {
    const first = held(bash('true'));
    const world = await startWorld({ site: linearAndGitHub, script: [first, deliver] });
    const issue = await world.ready();
    await first.reached;
    const harmless = ['> @drover stop', '```\n@drover stop\n```', 'Type `/drover stop`.', '@drover stop using var'];
    for (const body of [...harmless, '/drover halt']) await world.comment(issue, body);
    await until(async () => (await world.notices(issue)).length > 0);
    expect(await world.notices(issue)).toEqual([expect.stringMatching(/not a command.*@drover stop.*@drover model/s)]);
    first.release();
    await world.reaches(issue, 'review', 1);
    for (const body of harmless) expect(newsIn(world.model.requests[1])).toContain(body);

    world.github.comment(1, '/drover status');
    await until(async () => (await world.pull(issue)).replies.length > 0);
    expect((await world.pull(issue)).replies).toEqual([
      { inThread: false, body: expect.stringContaining('In review') },
    ]);
    world.github.comment(1, '/drover stop');
    await world.reaches(issue, 'stopped', 1);
  });
});

describe('plan approval', () => {
  it('by setting: no file can change, a reply revises the plan, and approval starts the work', async () => {
    const world = await startWorld({
      settings: { agent: { plan_approval: true } },
      script: [
        together(write('early.txt', 'x'), bash('echo x > sly.txt; echo x >> README.md; git commit -qam Sly')),
        finish('Plan A.'),
        finish('Plan B.'),
        deliver,
      ],
    });
    const { model, repository } = world;
    const issue = await world.ready();
    expect(await world.reaches(issue, 'waiting', 1)).toMatchObject({ reason_code: 'plan_approval' });
    expect(newsIn(model.requests[1])).toMatch(/No file may change.*were undone/s);

    await world.comment(issue, 'Looks good, but simpler.');
    expect(await world.reaches(issue, 'waiting', 2)).toMatchObject({ reason_code: 'plan_approval' });
    expect(newsIn(model.requests[2])).toContain('but simpler');
    expect(repository.branches()).toEqual(['main']);

    await world.comment(issue, '@drover approve');
    const { branch } = await world.reaches(issue, 'review', 3);
    expect(repository.files(branch)).toEqual(['README.md', expect.stringMatching(/^change-/)]);
    expect(repository.read(branch, 'README.md')).toBe('# App');
    expect((await world.notices(issue)).slice(0, 2)).toEqual([
      expect.stringMatching(/Plan A\..*@drover approve/s),
      expect.stringContaining('Plan B.'),
    ]);
  });

  it('by label: only for that issue, and neither an answer nor a move to ready approves', async () => {
    const work = (request) => (request.tools.includes('write') ? deliver(request) : finish('A plan.'));
    const world = await startWorld({ script: [ask('Which colour?'), work, work] });
    const [planned, plain] = [await world.ready({ labels: ['Plan-First'] }), await world.ready()];
    for (const issue of [planned, plain]) {
      await world.inColumn(issue, 'Needs Input');
      await world.comment(issue, 'Green.');
    }
    await world.reaches(plain, 'review', 2);
    await world.reaches(planned, 'waiting', 2);
    await until(async () => (await world.notices(planned)).length === 2);
    await world.inColumn(planned, 'Needs Input');
    await world.move(planned, 'Ready');
    expect(await world.reaches(planned, 'waiting', 3)).toMatchObject({ reason_code: 'plan_approval' });
    expect(world.repository.branches()).toHaveLength(2);
  });
});
