import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createRepository } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { until } from '../../support/until.ts';
import { deliver, finish, held, newsIn, together, write } from '../support/model.ts';
import { createWorld, MODEL_KEY } from '../support/world.ts';
import { ANSWER_CASE, caseOf, createSuite, outputIn, repliesIn, SOLUTION } from './running.ts';

it("runs on the service's workers, leaves the board a slot, and leaves no trace there", async () => {
  const repository = createRepository({ 'answer.txt': 'unknown\n' });
  const commit = repository.head('main');
  const first = held(together(write('answer.txt', 'right\n'), write('untidy', ''), finish()));
  const repair = together({ calls: [{ name: 'bash', arguments: { command: 'rm untidy' } }] }, finish());
  const world = await createWorld({
    repository,
    repo: { checks: ['! ls untidy'] },
    settings: { agent: { max_concurrent_agents: 2 }, permissions: { push: 'allow', paths: { 'answer.txt': 'ask' } } },
    script(request) {
      if (request.messages[0].text.includes('Add a greeting')) return deliver(request);
      if (caseOf(request) === 'own') return SOLUTION;
      return repliesIn(request) === 0 ? first(request) : repair;
    },
  });
  const [worker] = await Promise.all([world.start({ role: 'worker' }), world.start({ role: 'control' })]);
  const suite = createSuite({
    listed: { repo: repository.path, commit, checks: ['grep -x right answer.txt'] },
    own: ANSWER_CASE,
  });
  const out = outputIn();
  const evaluation = world.command('eval', 'run', suite, '--out', out.folder);

  await first.reached;
  const issue = await world.ready();
  const { branch } = await world.reaches(issue, 'review');
  expect(world.model.requests).toHaveLength(2);
  first.release();

  expect((await evaluation).status).toBe(0);
  expect(out.verdicts()).toEqual({ 'default/listed/1': 'resolved finished', 'default/own/1': 'resolved finished' });
  expect(world.model.requests.map(newsIn).join()).toContain('$ ! ls untidy');
  expect(new Set(worker.stdout.match(/trial-\w+-(work|grading)/g)).size).toBe(4);
  expect(repository.branches().sort()).toEqual([branch, 'main'].sort());
  expect((await world.api('GET', '/tasks')).tasks.map(({ identifier }) => identifier)).toEqual([issue]);
  await until(async () => (await world.redis.keys('*trial*')).length === 0);
  expect(await world.redis.zrange('drover:changed', 0, -1)).toHaveLength(1);
  expect(await world.redis.hkeys('drover:kept')).toEqual([]);

  // The service has another key under the same name, and must not send that to this variant's provider.
  const folder = scratchDir();
  const model = { name: 'other', base_url: world.model.url, api_key: '$OTHER_KEY' };
  const frontMatter = { repos: [{ url: repository.path }], models: { default: model }, sandbox: { kind: 'host' } };
  const settings = JSON.stringify({ ...frontMatter, agent: { self_check: false } });
  writeFileSync(join(folder, 'terse.md'), `---\n${settings}\n---\nBe terse. {{ issue.description }}`);
  writeFileSync(join(folder, '.env'), 'OTHER_KEY=sk-key-of-the-variant\n');
  const variants = ['--variant', world.workflowFile, '--variant', join(folder, 'terse.md')];
  const compared = await world.command('eval', 'run', join(suite, 'own'), ...variants, '--out', scratchDir());
  expect(compared.status).toBe(0);
  const asked = world.model.requests.slice(-2).map(({ apiKey, messages }) => [apiKey, messages[0].text.slice(0, 9)]);
  expect(asked).toEqual([
    [MODEL_KEY, 'Your task'],
    ['sk-key-of-the-variant', 'Be terse.'],
  ]);
});
