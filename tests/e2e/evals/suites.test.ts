import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { loadSuite } from '../../../config/suite/load.ts';
import { createRepository, git, writeFiles } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { ask, finish, together, write } from '../support/model.ts';
import { drover } from '../support/process.ts';
import { startWorld } from '../support/world.ts';

const pathsOf = (files) => files.map(({ path }) => path);

function projectWith(repository, sandbox) {
  const cwd = scratchDir();
  writeFiles(cwd, { 'WORKFLOW.md': `---\nrepos: [${repository.path}]\nsandbox: { kind: ${sandbox} }\n---\n` });
  return cwd;
}

it('mines the commits whose tests fail before and pass after, and says why it drops the others', async () => {
  const counter = join(scratchDir(), 'runs');
  const repository = createRepository({ 'app.txt': 'one\n', 'tests/broken_test.sh': 'false' });
  const commit = (subject, files) => repository.commit('main', files, subject);
  const start = repository.head('main');
  const good = commit('Count to two\n\nIt stopped at one. See two_test.sh.\n\nSigned-off-by: A <a@example.com>', {
    'app.txt': 'two\n',
    'tests/two_test.sh': 'grep -qf tests/wanted.txt app.txt',
    'tests/wanted.txt': 'two\n',
  });
  commit('Tidy', { 'tidy.txt': '', 'tests/tidy_test.sh': 'true' });
  commit('Try three', { 'three.txt': '', 'tests/three_test.sh': 'echo "three is missing"; false' });
  // With the change, it fails once and then passes.
  const flaky = `test -e four.txt && { test -e ${counter} || ! touch ${counter}; }`;
  commit('Count to four', { 'four.txt': '', 'tests/four_test.sh': flaky });
  commit('Describe it', { 'README.md': 'App\n', 'tests/readme_test.sh': 'test -e README.md' });
  commit('Rewrite', { 'big.txt': 'line\n'.repeat(501), 'tests/big_test.sh': 'test -e big.txt' });
  commit('Add a \u001b[31mnote', { 'note.txt': '' });

  const cwd = projectWith(repository, 'host');
  const mine = (...args) => drover(['eval', 'mine', '--test', 'sh {files}', ...args], { cwd });
  const first = await mine();
  expect(first.status).toBe(0);
  expect(first.stdout.match(/(?<=^ {2}skip {2}\w+ +)".*/gm)).toEqual([
    '"Add a note": it changes no test to run.',
    '"Rewrite": it is too large.',
    '"Describe it": it changes only tests and documents.',
    '"Count to four": the checks do not always give the same result.',
    '"Try three": the checks fail with the solution.',
    '"Tidy": the checks pass without the solution.',
    '"Start": it is the first commit.',
  ]);
  expect(first.stdout).toMatch(/\| three is missing.*Added 1 case to evals, from 8 commits/s);
  const evals = join(cwd, 'evals');
  const { cases } = (await loadSuite(evals)).suite;
  expect(cases).toMatchObject([
    {
      id: `${good.slice(0, 7)}-count-to-two`,
      instruction: 'Count to two\n\nIt stopped at one.',
      start: { url: repository.path, commit: start },
      checks: [{ run: 'sh tests/two_test.sh' }],
    },
  ]);
  expect(pathsOf(cases[0].hidden)).toEqual(['tests/two_test.sh', 'tests/wanted.txt']);
  expect(cases[0].solution.toString().match(/^diff .*/gm)).toEqual(['diff --git a/app.txt b/app.txt']);

  renameSync(join(evals, cases[0].id), join(evals, 'two'));
  appendFileSync(join(evals, 'two/CASE.md'), 'Edited.\n');
  expect(JSON.parse((await mine(good, '--limit', '1', '--json')).stdout)).toMatchObject({
    ok: true,
    ending: 'limit',
    commits: [{ commit: good, fate: 'present', case: 'two' }],
  });
  expect(readdirSync(evals)).toEqual(['two']);
  expect(readFileSync(join(evals, 'two/CASE.md'), 'utf8')).toMatch(/Edited\.\n$/);
});

it("stops when the workflow's sandbox is out, and runs nothing on the host in its place", async () => {
  const marker = join(scratchDir(), 'ran');
  const repository = createRepository();
  for (const name of 'abcd') repository.commit('main', { [name]: '', [`${name}_test.sh`]: `touch ${marker}` });
  const cwd = projectWith(repository, 'docker');
  const env = { DOCKER_HOST: `unix://${join(cwd, 'no-engine.sock')}` };
  const { status, stdout } = await drover(['eval', 'mine', '--test', 'sh {files}'], { cwd, env });
  expect([status, existsSync(marker), readdirSync(join(cwd, 'evals'))]).toEqual([1, false, []]);
  expect(stdout).toMatch(/Docker.*from 3 commits.*Stopped early/s);
});

it('makes a case of a merged task, with what people said, and leaves a draft where the checks tell nothing', async () => {
  const world = await startWorld({
    repository: createRepository({ 'tests/all.sh': 'for file in tests/*_test.sh; do sh "$file" || exit; done' }),
    repo: { checks: ['sh tests/all.sh'] },
    script: [
      ask('In which language?'),
      together(write('greeting.txt', 'Hello\n'), write('tests/greeting_test.sh', 'grep Hello greeting.txt'), finish()),
      together(
        write('greeting.txt', 'Hello!\n'),
        write('tests/greeting_test.sh', 'grep Hello! greeting.txt'),
        finish(),
      ),
    ],
  });
  const { repository } = world;
  const start = repository.head('main');
  const evals = join(world.dir, 'evals');
  const issue = await world.ready({ title: 'Add a greeting', description: 'Put it in greeting.txt.' });
  const add = (...args) => world.command('eval', 'add', issue, '--suite', evals, '--repeat', '1', ...args);
  await world.reaches(issue, 'waiting');
  await world.comment(issue, 'English.');
  await world.reaches(issue, 'review');
  const comments = [{ path: 'greeting.txt', line: 1, body: 'End it with an exclamation mark.' }];
  await world.review(issue, { verdict: 'request_changes', body: 'Nearly.', comments });
  await world.reaches(issue, 'review', 3);
  await world.move(issue, 'Merging');
  await world.reaches(issue, 'done');
  await world.process.stop();
  expect(git(repository.path, 'rev-parse', 'main')).not.toBe(start);

  const id = `${issue.toLowerCase()}-add-a-greeting`;
  expect(await add('--test', 'true')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/the checks pass without the solution.*A draft is in/s),
  });
  expect(readdirSync(evals)).toEqual([`_${id}`]);
  expect(JSON.parse((await add('--json')).stdout)).toMatchObject({ ok: true, fate: 'added', case: id, warnings: [] });

  const { cases } = (await loadSuite(evals)).suite;
  expect(cases).toMatchObject([{ id, start: { commit: start }, checks: [{ run: 'sh tests/all.sh' }] }]);
  expect(cases[0].hidden).toMatchObject([
    { path: 'tests/greeting_test.sh', content: Buffer.from('grep Hello! greeting.txt') },
  ]);
  expect(cases[0].instruction).toMatch(
    /^Add a greeting\n\nPut it in greeting.txt.*In which language\?.*English.*About greeting.txt: End it with an/s,
  );
  expect(cases[0].instruction).not.toContain('Hello');

  writeFiles(evals, { 'easy/CASE.md': '---\nchecks: [test -e a]\n---\nAdd a.', 'easy/repo/a': '' });
  const checked = await world.command('eval', 'check', evals, '--json');
  const statuses = Object.fromEntries(JSON.parse(checked.stdout).findings.map(({ name, status }) => [name, status]));
  expect([checked.status, statuses]).toEqual([1, { easy: 'failed', [id]: 'passed' }]);
});
