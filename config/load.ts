import { createHash } from 'node:crypto';
import { dirname, resolve } from 'node:path';
import type { Workflow } from '../core/settings.ts';
import { type Diagnostic, isError } from './diagnostics.ts';
import { environmentOf } from './environment.ts';
import { isMap } from './fields.ts';
import { Findings } from './findings.ts';
import { splitWorkflow } from './front-matter.ts';
import { frontMatterSchema } from './schema.ts';
import { SecretKeeper, type WorkflowSecrets } from './secrets.ts';
import { settingsFrom } from './settings/settings.ts';
import { readSources, type Sources } from './sources.ts';
import { templatesFrom } from './templates.ts';
import { validate } from './validate.ts';

export interface LoadOptions {
  env: NodeJS.ProcessEnv;
  /** Only check the file: what a start would need, and is missing, is a warning. */
  offline?: boolean;
}

export interface Loaded {
  workflow: Workflow;
  secrets: WorkflowSecrets;
}

export interface LoadResult {
  /** In line order. */
  diagnostics: Diagnostic[];
  /** Null if any diagnostic is an error. */
  loaded: Loaded | null;
  /** What the file says once its errors are set aside. Never for running agents: a limit may be among them. */
  salvaged?: Loaded;
}

/** Reads a workflow file and the `.env` beside it. Whatever is wrong with them is a diagnostic, and is not thrown. */
export async function loadWorkflow(file: string, options: LoadOptions): Promise<LoadResult> {
  return workflowFrom(file, await readSources(file), options);
}

export function workflowFrom(file: string, sources: Sources, options: LoadOptions): LoadResult {
  if ('unreadable' in sources) return { diagnostics: [sources.unreadable], loaded: null };
  const env = environmentOf(options.env, sources.dotenv);
  const { frontMatter, body } = splitWorkflow(sources.workflow);
  const findings = new Findings(file, frontMatter, options.offline ?? false);
  const keeper = new SecretKeeper(env, findings);

  const written = validate(frontMatter.data, frontMatterSchema(env), findings);
  const settings = settingsFrom(written, { folder: dirname(resolve(file)), env, findings, keeper });
  const templates = templatesFrom(body, written.delivery, findings);

  const diagnostics = findings.inLineOrder();
  const hash = hashOf([settings, body.text, written.delivery.branch, written.delivery.title]);
  const loaded = { workflow: { hash, settings, ...templates }, secrets: keeper.secrets() };
  return diagnostics.some(isError) ? { diagnostics, loaded: null, salvaged: loaded } : { diagnostics, loaded };
}

/** The order of a map's keys does not count. */
function hashOf(meaning: unknown): string {
  const json = JSON.stringify(meaning, (_, value: unknown) =>
    isMap(value) ? Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)) : value,
  );
  return createHash('sha256').update(json).digest('hex');
}
