import { copyFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { packageFile } from '../../../support/package-files.ts';
import { hasAgents } from '../../support/agents.ts';
import { hasDocker } from '../../support/docker.ts';
import { createRepository } from '../../support/repository.ts';
import { until } from '../../support/until.ts';
import { githubSite } from '../support/github-site.ts';
import { call, finish, newsIn, textOf } from '../support/model.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { createWorld, MODEL_KEY } from '../support/world.ts';

describe.skipIf(!hasDocker || !hasAgents)('a Symphony file, unchanged, with the real Codex', () => {
  it('takes an issue on Linear to a pull request', async () => {
    const world = await createWorld({
      site: linearAndGitHub,
      repository: createRepository({ '.gitignore': 'vendor\n' }),
      script: [
        call('exec_command', { cmd: 'cat vendor/* && echo Hello > greeting.txt' }),
        finish('It greets.'),
        { text: 'Done.' },
      ],
    });
    const { linear, model, repository } = world;
    copyFileSync(packageFile('tests/config/symphony/provider.md'), world.workflowFile);
    const env = {
      LINEAR_ENDPOINT: linear.url,
      LINEAR_PROJECT: linear.addProject('App').slug,
      SOURCE_REPO_URL: repository.path,
      OPENAI_BASE_URL: model.url,
      OPENAI_API_KEY: MODEL_KEY,
    };
    const drover = await world.start({ env });
    expect(drover.stdout).toContain(
      'ready: Todo, working: In Progress, review: In Review, merging: Merging, done: Done',
    );

    const title = 'Greet $(everyone); kindly';
    const anothers = await world.ready({ project: 'App', assignee: 'ada' });
    const issue = await world.ready({ title, project: 'App', assignee: 'owner' });
    await world.inColumn(issue, 'In Review');

    const branch = 'drover/eng-2-greet-everyone-kindly';
    expect(model.requests[0].model).toBe('scripted-codex');
    expect(textOf(model.requests[0])).toMatch(/Ticket ENG-2 .*is in Todo.*Drover itself pushes/s);
    expect(newsIn(model.requests[1])).toContain(`installed\n${title}`);
    expect(repository.branches()).toEqual([branch, 'main']);
    expect(repository.files(branch)).toEqual(['.gitignore', 'greeting.txt']);
    expect((await world.card(issue)).links).toMatchObject([{ url: expect.stringContaining('/pulls/1') }]);
    expect(await world.card(anothers)).toMatchObject({ column: 'Ready', comments: [] });

    await world.move(issue, 'Merging');
    await world.inColumn(issue, 'Done');
    expect(repository.read('main', 'greeting.txt')).toBe('Hello');
  });

  it('takes a labelled issue on GitHub to a pull request, and closes it after the merge', async () => {
    const world = await createWorld({
      site: githubSite('github'),
      script: [call('exec_command', { cmd: 'echo Hello > greeting.txt' }), finish('It greets.'), { text: 'Done.' }],
    });
    const { github, model, repository } = world;
    copyFileSync(packageFile('tests/config/symphony/github.md'), world.workflowFile);
    const env = {
      GITHUB_API_URL: github.apiUrl,
      SOURCE_REPO_URL: github.cloneUrl,
      OPENAI_BASE_URL: model.url,
      OPENAI_API_KEY: MODEL_KEY,
    };
    const unlabelled = world.file({ title: 'Leave this' });
    const issue = world.file({ title: 'Add a greeting', labels: ['symphony'] });
    await world.start({ env });

    const [pull] = await until(() => github.pulls().length > 0 && github.pulls());
    expect(pull.branch).toBe('drover/app-2-add-a-greeting');
    expect(model.requests[0].model).toBe('scripted-codex');
    expect(world.card(issue).column).toBe('open');

    github.merge(pull.number);
    await world.inColumn(issue, 'Done');
    expect(repository.read('main', 'greeting.txt')).toBe('Hello');
    expect(github.pulls()).toHaveLength(1);
    expect(world.card(unlabelled)).toMatchObject({ column: 'open', comments: [] });
  });
});
