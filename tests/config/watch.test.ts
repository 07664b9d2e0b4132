import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { watchWorkflow } from '../../config/watch.ts';
import { until } from '../support/until.ts';
import { ENV, loadClean, workflowText } from './workflow-files.ts';

const rounds = (count) => `budget: { rounds: ${count} }`;

async function watch(yaml, dotenv?) {
  const { file, loaded } = await loadClean(yaml, { dotenv });
  const logged = [];
  const line = (level) => (_, message) => logged.push(`${level}: ${message}`);
  const start = () => {
    const live = watchWorkflow(file, loaded, {
      env: ENV,
      log: { info: line('info'), warn: line('warn'), error: line('error') },
    });
    onTestFinished(live.close);
    return live;
  };
  const live = start();
  return {
    file,
    live,
    logged,
    start,
    save: (next) => writeFileSync(file, workflowText(next)),
    saveDotenv: (next) => writeFileSync(join(dirname(file), '.env'), next),
    reaches: (count) => until(() => live.current.settings.budget.rounds === count, 10_000),
  };
}

test('follows saves in place and by rename, and tells those who still listen', async () => {
  const { file, live, save, reaches } = await watch(rounds(1));
  const heard = [];
  live.onChange(() => {
    throw new Error('a faulty listener');
  });
  const unsubscribe = live.onChange((workflow) => heard.push(workflow.settings.budget.rounds));
  save(rounds(2));
  await reaches(2);
  for (const count of [3, 4]) {
    writeFileSync(`${file}.tmp`, workflowText(rounds(count)));
    renameSync(`${file}.tmp`, file);
    await reaches(count);
    unsubscribe();
  }
  expect(heard).toEqual([2, 3]);
});

test.each([
  ['misspelt', (file) => writeFileSync(file, workflowText('budget: { round: 9 }')), 'Did you mean "rounds"?'],
  ['half-written', (file) => writeFileSync(file, '---\nrepos: [/a]\nbudget: { rounds: 9 }\n'), 'never end'],
  ['emptied', (file) => writeFileSync(file, ''), 'no repository'],
  ['deleted', (file) => rmSync(file), 'no such file'],
])('keeps the last good settings while the file is %s', async (_, spoil, complaint) => {
  const { file, live, logged, save, reaches } = await watch(rounds(1));
  const good = live.current;
  spoil(file);
  await until(() => live.problems.length > 0);
  expect(live.current).toBe(good);
  expect(logged.filter((line) => line.startsWith('error'))).toEqual([expect.stringContaining(complaint)]);
  save(rounds(2));
  await reaches(2);
  expect(live.problems).toEqual([]);
});

test('secrets follow the .env, and those of earlier versions still resolve', async () => {
  const { live, save, saveDotenv, reaches } = await watch(
    'models: { default: { name: m, api_key: literal } }\nnotify: { url: $HOOK }',
    'HOOK=old',
  );
  const { models, notifyUrl } = live.current.settings;
  saveDotenv('HOOK=new');
  await until(() => live.secrets.find(notifyUrl) === 'new');
  save(rounds(2));
  await reaches(2);
  expect(live.secrets.require(models.default.apiKey)).toBe('literal');
  expect(live.secrets.values()).toEqual(expect.arrayContaining(['old', 'new', 'literal']));
});

test('a run keeps the written key of its own provider when the model moves to another', async () => {
  const modelAt = (host) => `models: { default: { name: m, base_url: "https://${host}", api_key: key-of-${host} } }`;
  const { live, save, reaches } = await watch(modelAt('old.example'));
  const before = live.current.settings.models.default.apiKey;
  save(`${modelAt('new.example')}\n${rounds(2)}`);
  await reaches(2);
  expect(live.secrets.require(before)).toBe('key-of-old.example');
  expect(live.secrets.require(live.current.settings.models.default.apiKey)).toBe('key-of-new.example');
});

test('keys that need a restart keep their running values, and the rest applies', async () => {
  const { live, logged, save, reaches } = await watch('server: { port: 1, token: first }');
  const { server, redis, tracker } = live.current.settings;
  save(`server: { port: 2, token: second }
redis: { prefix: other }
tracker: { kind: linear, provider: { team: ENG }, columns: { ready: Todo } }
${rounds(2)}`);
  await reaches(2);
  expect(live.current.settings).toMatchObject({ server, redis, tracker });
  expect(live.secrets.require(server.token)).toBe('first');
  const keys = logged.flatMap((line) => /^warn: The change to (\S+) needs a restart/.exec(line)?.[1] ?? []);
  expect(keys).toEqual(['tracker.kind', 'redis.prefix', 'server.port', 'server.token']);
});

test('a closed watcher stops following', async () => {
  const { live, start, save, reaches } = await watch(rounds(1));
  const closed = start();
  closed.close();
  for (const count of [2, 3]) {
    save(rounds(count));
    await reaches(count);
  }
  expect([closed, live].map(({ current }) => current.settings.budget.rounds)).toEqual([1, 3]);
});
