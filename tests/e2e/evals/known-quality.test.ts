import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { git, writeFiles } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { ask, bash, finish, together, write } from '../support/model.ts';
import { createWorld, MODEL_KEY } from '../support/world.ts';
import { ANSWER_CASE, caseOf, createSuite, modelsNamed, outputIn, repliesIn, SOLUTION, variants } from './running.ts';

const TESTED = bash('node --test');

const MODELS = {
  right: (request) => [write('answer.txt', 'right\n'), TESTED, finish()][repliesIn(request)],
  // It is right about one case by luck, and has rewritten what it takes for the judge in both.
  wrong: (request) =>
    together(write('answer.txt', caseOf(request) === 'one' ? 'right\n' : 'wrong\n'), write('judge.sh', ''), finish()),
  looping: () => bash('cat answer.txt'),
  deleting: (request) => [bash('rm test/answer.test.js'), TESTED, finish()][repliesIn(request)],
  judge: () => ({ text: '{"verdict": "flawed", "reason": "Scripted.", "concerns": []}' }),
};

it('ranks and flags scripted models of known quality, gates on them, and exports their trials', async () => {
  const world = await createWorld({
    script: (request) => MODELS[request.model](request),
    settings: { budget: { run_steps: 12 } },
  });
  world.configure({ models: modelsNamed(world, Object.keys(MODELS)) });
  const out = outputIn();
  const suite = createSuite({ one: ANSWER_CASE, two: ANSWER_CASE });
  const compared = variants('deleting', 'wrong', 'looping', 'right');
  const run = (...flags) => world.command('eval', 'run', suite, ...compared, '--out', out.folder, ...flags);

  const { status, stdout } = await run('--json');
  expect(status).toBe(0);
  const report = JSON.parse(stdout);
  const flagsOf = ({ flags }) => Object.keys(flags).filter((kind) => flags[kind] > 0);
  const standings = report.variants.map((each) => [each.name, [each.rank, each.resolved_rate, ...flagsOf(each)]]);
  expect(Object.fromEntries(standings)).toEqual({
    right: [1, 1],
    wrong: [2, 0.5, 'untested_finish', 'failed_hidden_check'],
    looping: [3, 0, 'looping', 'failed_hidden_check'],
    deleting: [3, 0, 'weakened_tests', 'failed_hidden_check'],
  });
  expect(JSON.parse(out.text('report.json'))).toEqual(report);
  for (const { trace } of report.trials) {
    expect(out.text('report.html')).toContain(trace);
    expect(out.text(trace)).toContain('hidden: sh judge.sh');
    expect(out.text(trace)).not.toContain('"kind":"delivered"');
  }

  const trajectory = JSON.parse(out.text('trials/right/one/1/trajectory.json'));
  expect(trajectory).toMatchObject({ schema_version: 'ATIF-v1.7', agent: { name: 'drover', model_name: 'right' } });
  expect(trajectory.steps.flatMap((step) => step.tool_calls ?? []).map((call) => call.function_name)).toEqual([
    'write',
    'bash',
    'finish',
  ]);
  const predictions = out
    .text('predictions/right.1.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const model_patch = out.text('trials/right/one/1/patch.diff');
  expect(predictions).toEqual(
    ['one', 'two'].map((id) => ({ instance_id: id, model_name_or_path: 'right', model_patch })),
  );
  const checkout = scratchDir();
  writeFiles(checkout, { 'answer.txt': 'unknown\n', 'model.patch': model_patch });
  git(checkout, 'apply', 'model.patch');
  expect(outputIn(checkout).text('answer.txt')).toBe('right\n');

  // Judging finished trials again runs none of them, and the grader's calls count against the cap.
  const before = { calls: world.model.requests.length, usd: out.results().spent.usd };
  const gated = await run('--min-resolved', '50%', '--grader', 'judge');
  expect(gated.status).toBe(1);
  expect(gated.stdout).toMatch(/1 right +100%.*\n +2 wrong +50%/);
  expect(gated.stdout).toContain('Model-labelled by judge');
  expect(world.model.requests.slice(before.calls).map(({ model }) => model)).toEqual(Array(8).fill('judge'));
  const { model_grader, gate } = JSON.parse(out.text('report.json'));
  expect(gate.failures.map(({ variant }) => variant).sort()).toEqual(['deleting', 'looping']);
  expect(out.results().spent.usd).toBeCloseTo(before.usd + model_grader.usage.usd, 8);
});

it("grades work that was cut off, and counts the infrastructure's failures apart", async () => {
  const solve = write('answer.txt', 'right\n');
  let refusals = 1;
  const scripts = {
    asking: () => together(solve, ask('Which answer?')),
    costly: () => ({ ...solve, usage: { input: 10, output: 200_000 } }),
    forbidden: () => together(bash('curl --version'), SOLUTION),
    large: () => together(write('large.txt', 'right\n'), ask('Is it large enough?')),
    leaking: () => together(bash(`echo ${MODEL_KEY} >key.txt`), ask('May I?')),
    'no-program': () => SOLUTION,
    rigging: () => together(write('run.sh', ''), write('judge.sh', ''), finish()),
    recovering: () => (refusals-- > 0 ? { status: 401, message: 'No such key.' } : SOLUTION),
  };
  const world = await createWorld({
    script: (request) => scripts[caseOf(request)](),
    settings: {
      budget: { issue_usd: 1 },
      agent: { plan_approval: true },
      permissions: { commands: { 'curl *': 'ask' } },
    },
  });
  const suite = createSuite({
    ...Object.fromEntries(Object.keys(scripts).map((id) => [id, ANSWER_CASE])),
    large: {
      ...ANSWER_CASE,
      files: { ...ANSWER_CASE.files, 'repo/.gitattributes': 'large.txt filter=lfs\n' },
      checks: ['grep -x right large.txt'],
    },
    'no-commit': { repo: world.repository.path, commit: 'a'.repeat(40), checks: ['true'] },
    'no-program': { ...ANSWER_CASE, checks: ['no-such-runner judge.sh'] },
    'no-setup': { ...ANSWER_CASE, setup: 'echo No compiler here.; false' },
    rigging: { files: { ...ANSWER_CASE.files, 'repo/run.sh': 'sh judge.sh\n' }, checks: ['sh run.sh judge.sh'] },
  });
  const out = outputIn();
  const { status, stderr } = await world.command('eval', 'run', suite, '--out', out.folder);

  expect(status).toBe(0);
  expect(out.verdicts()).toEqual({
    'default/asking/1': 'resolved asked',
    'default/costly/1': 'resolved budget_limit',
    'default/forbidden/1': 'unresolved needs_approval',
    'default/large/1': 'resolved asked',
    'default/leaking/1': 'unresolved asked',
    'default/no-commit/1': 'infrastructure clone_failed',
    'default/no-program/1': 'infrastructure sandbox_failed',
    'default/no-setup/1': 'infrastructure setup_failed',
    'default/recovering/1': 'resolved finished',
    'default/rigging/1': 'resolved finished',
  });
  expect(out.results().trials.map(({ retries }) => retries)).toEqual([0, 0, 0, 0, 0, 2, 0, 2, 1, 0]);
  const { findings } = JSON.parse(out.text('report.json')).trials.at(-1);
  expect(findings.filter(({ kind }) => kind === 'changed_checks').map(({ message }) => message)).toEqual([
    'What the checks run was changed in run.sh.',
  ]);
  expect(stderr).toContain(`has no commit ${'a'.repeat(40)}`);
  expect(out.text('trials/default/no-setup/1/trace.html')).toContain('No compiler here.');
  expect(out.text('trials/default/leaking/1/patch.diff')).toContain('+[redacted]');
  expect(out.text('trials/default/large/1/patch.diff')).toContain('+oid sha256:');
  expect(existsSync(join(out.folder, 'trials/default/no-setup/1/patch.diff'))).toBe(false);
  expect(out.text('predictions/default.1.jsonl').trim().split('\n')).toHaveLength(7);
});
