/** What `--variant` says, and the way of working that it names. */

import { Misconfiguration, Refusal } from '../errors.ts';
import { modelOf } from '../run/spec.ts';
import type { AgentSettings, ModelSettings, Settings, Workflow } from '../settings.ts';
import { chooseAgent } from '../task/choices.ts';
import { directIssue } from '../task/direct-issue.ts';
import { newTask } from '../task/task.ts';
import type { Variant } from './result.ts';

const NAME_LENGTH = 60;
const LABEL = /^(agent|model):\s*(.+)$/i;

export const VARIANT_FORMS =
  'Give --variant model:NAME, agent:NAME or a workflow file, or one of each with commas between.';

export interface VariantChoice {
  /** Null is the command's own workflow. */
  file: string | null;
  /** They choose as they do on an issue. */
  labels: string[];
}

/** A variant, with all that it takes to run it. */
export interface Contender {
  variant: Variant;
  workflow: Workflow;
  agent: AgentSettings;
}

export function parseVariant(text: string): VariantChoice {
  const parts = text.split(',').map((part) => part.trim());
  const kinds = parts.map((part) => LABEL.exec(part)?.[1]?.toLowerCase() ?? 'file');
  if (parts.some((part) => /^((agent|model):)?$/i.test(part)) || new Set(kinds).size < kinds.length) {
    throw new Misconfiguration(`"${text}" is not a variant.`, VARIANT_FORMS);
  }
  return { file: parts.find((part) => !LABEL.test(part)) ?? null, labels: parts.filter((part) => LABEL.test(part)) };
}

/** `taken` are the variants before it, whose names it must not have. */
export function contenderOf(choice: VariantChoice, workflow: Workflow, taken: readonly Variant[]): Contender {
  const agent = agentOf(choice.labels, workflow.settings);
  const { name: model } = modelOf({ agent, models: workflow.settings.models });
  const wanted = nameOf(choice);
  let name = wanted;
  for (let count = 2; taken.some((other) => other.name.toLowerCase() === name.toLowerCase()); count++) {
    name = `${wanted}-${count}`;
  }
  return { variant: { name, workflowHash: workflow.hash, model, agent: agent.kind }, workflow, agent };
}

/** One of the workflow's models, by its key or its name. Drover calls it itself, as the built-in agent does. */
export function graderOf(name: string, workflow: Workflow): ModelSettings {
  const { settings } = workflow;
  const agent = agentOf([`model:${name}`], { ...settings, agent: { ...settings.agent, kind: 'builtin' } });
  return modelOf({ agent, models: settings.models });
}

/** Every model that its runs may come to call. */
export function modelsOf({ workflow, agent }: Contender): ModelSettings[] {
  const { models } = workflow.settings;
  const keys = new Set([agent.model, 'small']);
  for (const key of keys) for (const next of [models[key]?.fallback, models[key]?.escalation]) if (next) keys.add(next);
  return [...keys].flatMap((key) => models[key] ?? []);
}

function agentOf(labels: string[], settings: Settings): AgentSettings {
  try {
    return chooseAgent(newTask(''), directIssue({ id: '', identifier: '', labels }, '', 0), settings);
  } catch (error) {
    throw error instanceof Refusal ? new Misconfiguration(error.message, error.fix) : error;
  }
}

function nameOf({ file, labels }: VariantChoice): string {
  const [base, folder] = (file ?? '').replace(/\.md$/i, '').split('/').reverse();
  const fileName = base === 'WORKFLOW' && folder && !/^\.+$/.test(folder) ? folder : base;
  const words = [fileName, ...labels.map((label) => LABEL.exec(label)?.[2])].filter(Boolean);
  const name = words.join('+').replace(/[^\w.+-]+/g, '-');
  return name.replace(/^[.-]+/, '').slice(0, NAME_LENGTH) || 'default';
}
