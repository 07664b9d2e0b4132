import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { unattended } from '../../../cli/print/dialogues.ts';
import { wireInit } from '../../../cli/wiring/init.ts';
import { loadWorkflow } from '../../../config/load.ts';
import { Misconfiguration } from '../../../core/errors.ts';
import { initialise } from '../../../services/onboarding/init/init.ts';
import { startLinear } from '../../doubles/linear/server.ts';
import { createRepository, git, writeFiles } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { checkoutWith, NEW_TEAM, NPM_PROJECT } from './support.ts';

/** `replies` are those of a person, by the start of the question, and a choice is given by its label. */
async function init(dir, given = {}, { env = {}, replies } = {}) {
  const said = [];
  const reply = (question) => replies?.[Object.keys(replies).find((start) => question.startsWith(start))]?.shift();
  const dialogue = {
    ...unattended,
    isAttended: replies !== undefined,
    async choose(question, choices, initial) {
      const wanted = reply(question);
      return wanted === undefined ? initial : choices.find(({ label }) => label.startsWith(wanted)).value;
    },
    confirm: async (question, initial) => reply(question) ?? initial,
    ask: async (question, initial) => reply(question) ?? initial,
    askSecret: async (question) => reply(question) ?? '',
    show() {},
    tell: (text) => said.push(text),
    warn: (text) => said.push(text),
  };
  const workflow = join(dir, 'WORKFLOW.md');
  const steps = await initialise({ workflow, ...given }, await wireInit(env, dialogue, given.endpoint));
  const { settings } = (await loadWorkflow(workflow, { env, offline: true })).loaded.workflow;
  const text = readFileSync(workflow, 'utf8');
  return { settings, repo: settings.repos[0], text, said: said.join('\n'), steps: steps.join('\n') };
}

describe('the repository', () => {
  it.each([
    ['git@github.com:acme/app.git', 'https://github.com/acme/app'],
    ['https://ana:hunter2@github.com/acme/app.git', 'https://github.com/acme/app'],
    ['https://hunter2@git.example.com/a/b/c.git?token=hunter2', 'https://git.example.com/a/b/c.git'],
    ['ssh://git@git.example.com:2222/app', 'ssh://git@git.example.com:2222/app'],
  ])('at %s is written as %s', async (remote, url) => {
    const { repo, text, said } = await init(checkoutWith(NPM_PROJECT, { remote }));
    expect(repo).toMatchObject({ url, login: null, base: null, setup: 'npm ci' });
    expect(text + said).not.toContain('hunter2');
  });

  it("has the remote's default branch as its base, whatever is checked out", async () => {
    const [origin, dir] = [createRepository(NPM_PROJECT, { base: 'release/1.10' }), scratchDir()];
    git(dir, 'clone', origin.path, '.');
    git(dir, 'checkout', '-b', 'main');
    expect((await init(dir)).repo).toMatchObject({ url: origin.path, base: 'release/1.10' });
  });

  it('is the folder itself when there is no remote, and need not be recognised', async () => {
    const dir = checkoutWith({ 'ops/notes.txt': '' }, { branch: '1.10' });
    const { repo, text, said } = await init(join(dir, 'ops'));
    expect(repo).toMatchObject({ url: dir, base: '1.10', setup: null, checks: [] });
    expect(text).toContain('url: ..\n');
    expect(said).toMatch(/No Node.*was recognised.*no work is verified/s);
  });

  it('keeps what the flags say as text, and all files as the inputs of a setup that it did not write', async () => {
    const check = ['! grep -r "TODO: x" * # {{ a }}', 'a\n---\nbudget: 1', 'null'];
    const { repo, settings } = await init(checkoutWith(NPM_PROJECT), {
      setup: ['make'],
      check,
      image: 'ci/Dockerfile',
    });
    expect(repo.checks.map(({ run }) => run)).toEqual(check);
    expect(repo).toMatchObject({ setup: 'make', setupInputs: null });
    expect(settings.sandbox.image).toEqual({ dockerfile: 'ci/Dockerfile' });
  });

  it('takes the corrections of a person', async () => {
    const replies = { 'Use these?': [false], Setup: ['make'], Check: ['', 'make test', ''] };
    const { repo } = await init(checkoutWith(NPM_PROJECT), {}, { replies });
    expect(repo).toMatchObject({ setup: 'make', setupInputs: null, checks: [{ run: 'make test' }] });
  });
});

it('puts a model at OPENAI_BASE_URL when that is set, with its key by name', async () => {
  const env = { OPENAI_BASE_URL: 'https://llm.example.com/v1', OPENAI_API_KEY: 'sk-hunter2' };
  const { settings, text, steps } = await init(checkoutWith(NPM_PROJECT), { model: 'qwen' }, { env });
  expect(settings.models.default).toMatchObject({ name: 'qwen', baseUrl: env.OPENAI_BASE_URL });
  expect(settings.models.default.apiKey).toEqual({ ref: '$OPENAI_API_KEY' });
  expect(text).not.toContain('hunter2');
  expect(steps).toMatch(/^drover doctor/);
});

describe('with Linear', () => {
  async function scene() {
    const linear = await startLinear();
    linear.addTeam('WEB', 'Web', NEW_TEAM);
    const dir = checkoutWith(NPM_PROJECT);
    const run = (given, options) =>
      init(dir, { endpoint: linear.url, ...given }, { env: { LINEAR_API_KEY: linear.apiKey }, ...options });
    return { linear, dir, run };
  }

  it('guesses the columns, creates none unasked, and warns of the issues that would start', async () => {
    const { linear, run } = await scene();
    for (const team of ['WEB', 'WEB', 'ENG']) linear.createIssue({ team, column: 'Todo', title: 'Old' });
    const { settings, said } = await run({ team: 'web' });
    expect(settings.tracker.columns).toEqual({
      ready: 'Todo',
      working: 'In Progress',
      review: 'Ready for Review',
      done: 'Shipped',
      canceled: 'Canceled',
    });
    expect(said).toContain('"Todo" already holds 2 issues');
    expect(linear.columns('WEB')).toEqual(NEW_TEAM);
  });

  it.each([
    [{}, /several teams: ENG, WEB/],
    [{ team: 'WBE' }, /Did you mean "WEB"\? Valid choices: ENG, WEB/],
    [{ team: 'WEB', ready: 'Shipped', createColumns: true }, /Valid choices: Backlog, Todo, In Progress/],
    [{ team: 'WEB', createColumns: true, base: '-x' }, /valid workflow/],
    [{ repo: 'acme/app' }, /no folder/],
    [{ team: 'WEB', tracker: 'local' }, /not for the built-in board/],
  ])('refuses %j, and changes nothing', async (given, message) => {
    const { linear, dir, run } = await scene();
    const error = await run(given).catch((error) => error);
    expect(error).toBeInstanceOf(Misconfiguration);
    expect(error.message).toMatch(message);
    expect(existsSync(join(dir, 'WORKFLOW.md'))).toBe(false);
    expect(linear.columns('WEB')).toEqual(NEW_TEAM);
  });

  it('leaves a column that it may not create to a person, and creates the others', async () => {
    const { linear, run } = await scene();
    const errors = [{ message: 'Forbidden', extensions: { code: 'FORBIDDEN' } }];
    linear.replaceNextReply('workflowStateCreate', { status: 200, body: { errors } });
    const { steps } = await run({ team: 'WEB', createColumns: true });
    expect(steps).toContain('add the status "Ready"');
    expect(linear.columns('WEB')).toEqual({ ...NEW_TEAM, 'Needs Input': 'started', Merging: 'started' });
  });

  it('still writes the file with no key, or while Linear is down', async () => {
    const { linear, run } = await scene();
    const keyless = await run({}, { env: {} });
    expect(keyless.steps).toMatch(/LINEAR_API_KEY.*OPENAI_API_KEY.*YOUR-TEAM/s);
    expect(linear.requests).toEqual([]);
    linear.setDown(true);
    const { settings, said } = await run({ team: 'WEB', force: true });
    expect(settings.tracker).toMatchObject({ team: 'WEB', columns: { ready: 'Ready' } });
    expect(said).toContain('Linear is unavailable');
  });

  it('lets a person think again about a full column, and choose each of the others', async () => {
    const { linear, run } = await scene();
    linear.createIssue({ team: 'WEB', column: 'Todo', title: 'Old' });
    const replies = {
      'Which column': ['Todo', 'Backlog'],
      'Use these columns': ['No'],
      'Column for merging': ['None'],
    };
    const { settings } = await run({ team: 'WEB' }, { replies });
    expect(settings.tracker.columns).toMatchObject({ ready: 'Backlog', needs_input: 'Needs Input' });
    expect(linear.columns('WEB')).toEqual({ ...NEW_TEAM, 'Needs Input': 'started' });
  });

  it('asks again for a wrong key, and adds the right one to an .env that it makes private', async () => {
    const { linear, dir, run } = await scene();
    writeFiles(dir, { '.env': 'LINEAR_API_KEY=stale\nMINE=1', '.gitignore': 'dist' });
    chmodSync(join(dir, '.env'), 0o644);
    const replies = { 'Paste LINEAR': ['Bearer x', 'wrong', linear.apiKey] };
    const { steps } = await run({}, { env: {}, replies });
    expect(readFileSync(join(dir, '.env'), 'utf8')).toBe(
      `LINEAR_API_KEY=stale\nMINE=1\nLINEAR_API_KEY=${linear.apiKey}\n`,
    );
    expect(statSync(join(dir, '.env')).mode & 0o777).toBe(0o600);
    expect(readFileSync(join(dir, '.gitignore'), 'utf8')).toBe('dist\n.env\n');
    expect(steps).not.toContain('LINEAR_API_KEY');
  });

  it('says to unset an exported key that Linear refused', async () => {
    const { linear, run } = await scene();
    const { steps } = await run({}, { env: { LINEAR_API_KEY: 'stale' }, replies: { 'Paste LINEAR': [linear.apiKey] } });
    expect(steps).toContain('unset LINEAR_API_KEY');
  });

  it('saves no key in an .env that git tracks, nor against the wish of a person', async () => {
    const { linear, dir, run } = await scene();
    await run({}, { env: {}, replies: { 'Paste LINEAR': [linear.apiKey], Save: [false] } });
    expect(existsSync(join(dir, '.env'))).toBe(false);
    writeFiles(dir, { '.env': 'PORT=1\n' });
    git(dir, 'add', '.env');
    const { steps } = await run({ force: true }, { env: {}, replies: { 'Paste LINEAR': [linear.apiKey] } });
    expect(readFileSync(join(dir, '.env'), 'utf8')).toBe('PORT=1\n');
    expect(steps).toContain('LINEAR_API_KEY');
  });
});
