import { describe, expect, it } from 'vitest';
import { createRepository } from '../../support/repository.ts';
import { until } from '../../support/until.ts';
import { ask, deliver, held, issueOf } from '../support/model.ts';
import { boardPolls } from '../support/polls.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { createWorld, startWorld } from '../support/world.ts';

const HOUR = 3_600_000;

describe('the queue', () => {
  it('goes by priority and then age, and fills a freed slot with no poll', async () => {
    const world = await createWorld({
      site: linearAndGitHub,
      script: [ask('Really?')],
      settings: { polling: { interval_ms: HOUR }, agent: { max_concurrent_agents: 1 } },
    });
    const { linear, model } = world;
    const file = (priority, age) =>
      linear.at(linear.now() - age, () => linear.createIssue({ title: 'Work', column: 'Todo', priority })).identifier;
    const [none, low, newer, older, urgent] = [
      file(null, 9 * HOUR),
      file(4, 8 * HOUR),
      file(2, 1),
      file(2, 50),
      file(1, 0),
    ];
    await world.start();
    await until(() => model.requests.length === 5);
    expect(model.requests.map(issueOf)).toEqual([urgent, older, newer, low, none]);
    expect(linear.requests.filter(({ operation }) => operation === 'Changes')).toEqual([]);
  });

  it('lets an issue overtake those that wait when it is urgent, or is made so', async () => {
    const first = held(ask('Really?'));
    const world = await startWorld({ script: [first], settings: { agent: { max_concurrent_agents: 1 } } });
    const queued = async (priority) => {
      const issue = await world.ready({ priority });
      await until(async () => (await world.statuses(issue)).length > 0);
      return issue;
    };
    const running = await queued(4);
    await first.reached;
    const [plain, raised, high] = [await queued(3), await queued(4), await queued(2)];
    await world.edit(raised, { priority: 1 });
    await world.comment(raised, 'This is urgent now.');
    await until(async () => (await world.card(raised)).comments.some(({ received }) => received));
    first.release();
    await until(() => world.model.requests.length === 4);
    expect(world.model.requests.map(issueOf)).toEqual([running, raised, high, plain]);
  });

  it('holds the limit across two workers', async () => {
    const calls = new Map();
    const world = await createWorld({
      settings: { agent: { max_concurrent_agents: 2 } },
      script(request) {
        const step = held(ask('Really?'));
        calls.set(issueOf(request), step);
        return step(request);
      },
    });
    await Promise.all([world.start(), world.start({ role: 'worker' })]);
    const issues = [await world.ready(), await world.ready(), await world.ready(), await world.ready()];
    const phases = async () => {
      await Promise.all([...calls.keys()].map((issue) => world.taskOnce(issue, ({ phase }) => phase !== 'queued')));
      return (await world.api('GET', '/tasks')).tasks.map(({ phase }) => phase).sort();
    };
    await until(() => calls.size >= 2);
    await until(async () => (await Promise.all(issues.map(world.statuses))).flat().length === 4);
    expect(await phases()).toEqual(['queued', 'queued', 'running', 'running']);
    const waiting = issues.find((issue) => !calls.has(issue));
    expect((await world.card(waiting)).column).toBe('Ready');
    expect(await world.statuses(waiting)).toEqual([expect.stringContaining('Waiting for a free slot')]);

    const [[issue, step]] = calls;
    step.release();
    await world.reaches(issue, 'waiting');
    await until(() => calls.size >= 3);
    expect(await phases()).toEqual(['queued', 'running', 'running', 'waiting']);
  });

  it('takes only ready issues with every required label', async () => {
    const world = await startWorld({
      site: linearAndGitHub,
      script: [ask('Really?')],
      settings: { tracker: { required_labels: ['agent', 'small'] } },
    });
    const issue = await world.ready({ labels: ['agent'] });
    const someonesOwn = await world.file({ title: 'Mine', column: 'In Progress', labels: ['agent', 'small'] });
    await world.comment(someonesOwn, 'Nearly there.');
    await boardPolls(world);
    expect((await world.api('GET', '/tasks')).tasks).toEqual([]);

    await world.edit(issue, { labels: ['Agent', 'SMALL'] });
    await world.inColumn(issue, 'Needs Input');
    await world.edit(issue, { labels: ['agent'] });
    await world.reaches(issue, 'stopped', 1);
    expect(world.linear.issue(someonesOwn)).toMatchObject({ moves: [], comments: [{ reactions: [] }] });
  });

  it('chooses the repository by label, and asks when the labels choose two', async () => {
    const [api, web, other] = [createRepository(), createRepository(), createRepository()];
    const repos = [{ url: api.path, labels: ['api'] }, { url: web.path, labels: ['web', 'css'] }, { url: other.path }];
    const world = await startWorld({ script: deliver, settings: { repos } });
    const [styled, plain, both] = [
      await world.ready({ labels: ['CSS'] }),
      await world.ready(),
      await world.ready({ labels: ['api', 'web'] }),
    ];
    await world.inColumn(both, 'Needs Input');
    expect(await world.notices(both)).toEqual([expect.stringMatching(/more than one repository.*api, web, css/s)]);
    await world.edit(both, { labels: ['api'] });
    await world.move(both, 'Ready');

    for (const [issue, repository] of [
      [styled, web],
      [plain, other],
      [both, api],
    ]) {
      const { branch, pull_request } = await world.reaches(issue, 'review');
      expect(repository.branches()).toEqual([branch, 'main']);
      expect(await world.api('GET', new URL(pull_request.url).pathname.replace('/api/v1', ''))).toMatchObject({
        branch,
      });
    }
  });
});
