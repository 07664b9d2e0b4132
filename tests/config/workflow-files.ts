import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { formatDiagnostic } from '../../config/diagnostics.ts';
import { loadWorkflow } from '../../config/load.ts';
import { scratchDir } from '../support/scratch.ts';

export const ENV = { OPENAI_API_KEY: 'openai-key' };
export const REPO = 'repos: [/srv/app.git]';

export const ISSUE = {
  id: 'id-12',
  identifier: 'ENG-12',
  title: 'Fix the login',
  description: 'It fails.',
  url: 'https://example.com/ENG-12',
  column: 'Ready',
  closed: null,
  labels: ['Bug', 'auth'],
  priority: 2,
  blockers: [{ id: 'id-3', identifier: 'ENG-3' }],
  createdAt: Date.UTC(2026, 0, 2),
  updatedAt: Date.UTC(2026, 0, 3),
};

/** The first line of `yaml` is line 2. A repository is added at the end unless `yaml` names some. */
export function workflowText(yaml, body = '') {
  return `---\n${yaml}\n${/^repos:/m.test(yaml) ? '' : `${REPO}\n`}---\n${body}`;
}

export function writeWorkflow(content, dotenv?) {
  const dir = scratchDir();
  if (dotenv !== undefined) writeFileSync(join(dir, '.env'), dotenv);
  writeFileSync(join(dir, 'WORKFLOW.md'), content);
  return join(dir, 'WORKFLOW.md');
}

/** Loads a file with exactly this content. `lines` are its diagnostics as printed, less the file's name. */
export async function loadContent(content, { env = ENV, offline = false, dotenv = undefined } = {}) {
  const file = writeWorkflow(content, dotenv);
  const result = await loadWorkflow(file, { env, offline });
  const lines = result.diagnostics.map((each) =>
    formatDiagnostic(each)
      .slice(file.length + 1)
      .trim(),
  );
  return { ...result, ...result.loaded, settings: result.loaded?.workflow.settings, file, lines };
}

export function load(yaml, options = {}) {
  return loadContent(workflowText(yaml, options.body), options);
}

/** Loads a workflow that must have no diagnostics. */
export async function loadClean(yaml, options = {}) {
  const result = await load(yaml, options);
  expect(result.lines).toEqual([]);
  return result;
}

/** The one diagnostic of a workflow that must be refused. */
export async function onlyError(yaml, options = {}) {
  const { lines, loaded } = await load(yaml, options);
  expect(lines).toHaveLength(1);
  expect(loaded).toBeNull();
  return lines[0];
}
