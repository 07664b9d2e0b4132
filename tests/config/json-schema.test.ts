import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { frontMatterJsonSchema } from '../../config/json-schema.ts';
import { packageFile } from '../../support/package-files.ts';
import { ENV, load } from './workflow-files.ts';

const accepts = new Ajv({ strict: true }).compile(frontMatterJsonSchema());

/** The settings in a workflow file, or in a sample of one. */
const settingsIn = (text) => /^---\n(.*?)^---$/ms.exec(text)?.[1] ?? text;
const filesIn = (folder) =>
  readdirSync(packageFile(folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));
const read = (file) => readFileSync(packageFile(file), 'utf8');

it('accepts the examples, and every sample of a workflow in the docs', () => {
  const sections = Object.keys(frontMatterJsonSchema().anyOf[0].properties);
  const samples = ['README.md', ...filesIn('docs')]
    .flatMap((file) => [...read(file).matchAll(/^```(?:yaml|markdown)\n(.*?)^```$/gms)])
    .map(([, text]) => settingsIn(text))
    .filter((text) => sections.some((section) => new RegExp(`^${section}:`, 'm').test(text)));
  expect(samples.length).toBeGreaterThan(5);
  for (const text of [...filesIn('config/examples').map(read).map(settingsIn), ...samples]) {
    expect.soft(accepts(parse(text)), text).toBe(true);
  }
});

it.each([
  [true, 'budget: { issue_usd: 2.5, day_usd: "100", issue_tokens: 20_000_000, day_tokens: 2e8, rounds: 0 }'],
  [true, 'agent: { plan_approval: true, self_check: no, max_concurrent_agents: $COUNT, kind: BuiltIn }'],
  [true, 'repos: /srv/app.git'],
  [true, 'repos: { url: /srv/app.git, forge: local, checks: true, labels: [2026, bug], setup: [npm ci, make] }'],
  [true, 'repos: [{ url: /srv/app.git, checks: [npm test, { run: make, timeout_minutes: 0.5 }] }]'],
  [true, 'tracker:\nbudget:\n  issue_usd:\nmcp: []\nhooks: []'],
  [true, 'sandbox: { env: { CI: true, PORT: 80 }, memory: 512m, services: { db: "postgres:17" } }'],
  [true, 'permissions: { network: example.com, tools: { bash: Ask }, push: $PUSH }'],
  [false, 'budget: { issue_usd: ten }'],
  [false, 'budget: { issue_usd: -1 }'],
  [false, 'budget: { run_steps: 1.5 }'],
  [false, 'budget: { isue_usd: 1 }'],
  [false, 'bugdet: { issue_usd: 1 }'],
  [false, 'budget: 10'],
  [false, 'server: { port: 70000 }'],
  [false, 'server: { host: [a, b] }'],
  [false, 'agent: { plan_approval: maybe }'],
  [false, 'sandbox: { kind: podman }'],
  [false, 'permissions: { tools: { bash: never } }'],
  [false, 'repos: [{ url: /srv/app.git, checks: [{ command: make }] }]'],
])('agrees with the loader, which says %s of %j', async (isValid, yaml) => {
  const { lines } = await load(yaml, { env: { ...ENV, COUNT: '2', PUSH: 'ask' } });
  expect([accepts(parse(yaml)), lines.length === 0], lines.join('\n')).toEqual([isValid, isValid]);
});

it('offers the defaults and the choices', () => {
  const { kind, memory } = frontMatterJsonSchema().anyOf[0].properties.sandbox.anyOf[0].properties;
  expect([kind.default, kind.anyOf[0].enum, memory.default]).toEqual(['docker', ['docker', 'host'], '4g']);
});

it('is shipped as a file', () => {
  expect(JSON.parse(read('dist/workflow.schema.json'))).toEqual(frontMatterJsonSchema());
});
