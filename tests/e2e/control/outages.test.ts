import { describe, expect, it } from 'vitest';
import { until } from '../../support/until.ts';
import { ask, deliver } from '../support/model.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { startWorld } from '../support/world.ts';

describe('a service in trouble', () => {
  it('that cannot give the CI log of one pull request holds up no other', async () => {
    const world = await startWorld({ site: linearAndGitHub, script: deliver });
    const { github, linear } = world;
    // Pull requests are looked at in the order of their issues' ids.
    const issues = ['One', 'Two'].map((title) => linear.createIssue({ title, column: 'Todo' }));
    const [troubled, other] = await Promise.all(
      issues
        .sort((a, b) => (a.id < b.id ? -1 : 1))
        .map(async ({ identifier }) => {
          await world.inColumn(identifier, 'In Review');
          return world.task(identifier);
        }),
    );

    for (let count = 0; count < 1000; count++) github.cutNextReply('log');
    github.setCheck(troubled.pull_request.head_sha, { name: 'unit', conclusion: 'failure', log: 'Error: no\n' });
    await until(() => world.process.stdout.includes("job's log broke off"));
    github.merge(github.pulls().find(({ branch }) => branch === other.branch).number);
    await world.inColumn(other.identifier, 'Done');
  });

  it('that cannot say who moved a card is asked again later, and the move still counts', async () => {
    const world = await startWorld({
      site: linearAndGitHub,
      script: [ask('Really?')],
      settings: { permissions: { people: ['ada'] } },
    });
    world.linear.replaceNextReply('History', { status: 503, body: 'Service Unavailable' });
    const issue = await world.ready({ by: 'ada' });
    await world.inColumn(issue, 'Needs Input');
    const lines = world.process.stdout.split('\n').filter((line) => line.includes('Linear is unavailable'));
    expect(lines.map((line) => JSON.parse(line))).toMatchObject([{ level: 40, issue }]);
  });
});
