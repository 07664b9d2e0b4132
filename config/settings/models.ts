import { sameName } from '../../core/issue.ts';
import type { ModelSettings, Price, SecretRef } from '../../core/settings.ts';
import { suggest } from '../../support/spelling.ts';
import { howToSet } from '../environment.ts';
import { endpoint } from '../fields.ts';
import type { Findings } from '../findings.ts';
import { type KeyPath, keyName } from '../key-path.ts';
import type { Written } from '../schema.ts';
import type { Context } from './context.ts';
import { checkRoutes } from './routes.ts';

type WrittenModel = Written['models'][string];

const OPENAI_URL = 'https://api.openai.com/v1';
const OPENAI_KEY = '$OPENAI_API_KEY';
const ANTHROPIC_URL = 'https://api.anthropic.com/v1';
const ANTHROPIC_KEY = '$ANTHROPIC_API_KEY';
const DEFAULT_OPENAI_MODEL = 'gpt-6.1-sol';
const DEFAULT_KEY = ['models', 'default'];

export interface Models {
  models: Record<string, ModelSettings>;
  /** The key of `models` that the value at `path` means, whatever its case. Reports one that means none. */
  modelKey(written: string, path: KeyPath): string;
}

export function modelsSettings({ models: written, agent }: Written, context: Context): Models {
  const { findings } = context;
  const all = new Map(Object.entries(written));
  const lacksDefault = !all.has('default') && !findings.isInDoubt([...DEFAULT_KEY, 'name']);
  const implied = lacksDefault ? modelFromEnvironment(context) : undefined;
  if (implied !== undefined && 'model' in implied) {
    // Codex speaks no other, so any server that is meant for it does too.
    all.set('default', { ...implied.model, ...(agent.kind === 'codex' && { api: 'responses' }) });
  }

  const names = [...all.keys()];
  const modelKey: Models['modelKey'] = (wanted, path) => {
    const key = names.find((name) => sameName(name, wanted));
    if (key !== undefined) return key;
    if (findings.isInDoubt(path) || findings.isInDoubt(['models', wanted, 'name'])) return wanted;
    if (implied !== undefined && 'problem' in implied && sameName(wanted, 'default')) {
      const otherwise = names.length === 0 ? '' : ` Or set ${keyName(path)} to one of: ${names.join(', ')}.`;
      findings.neededToStart(DEFAULT_KEY, implied.problem + otherwise);
    } else {
      findings.error(
        path,
        `"${wanted}" is not a key of models. ${suggest(wanted, [...new Set(['default', ...names])])}`,
      );
    }
    return wanted;
  };
  const models = [...all].map(
    ([key, model]) => [key, modelSettings(model, ['models', key], modelKey, context)] as const,
  );
  checkRoutes(new Map(models), findings);
  return { models: Object.fromEntries(models), modelKey };
}

function modelFromEnvironment({ env }: Context): { model: WrittenModel } | { problem: string } {
  const name = env.get('DROVER_MODEL')?.trim();
  const hasKey = env.has('OPENAI_API_KEY');
  if (!env.has('OPENAI_BASE_URL')) {
    if (hasKey || name !== undefined) return { model: { name: name ?? DEFAULT_OPENAI_MODEL, price: {} } };
    const example = 'models: { default: { name: NAME, base_url: URL, api_key: $VARIABLE } }';
    return { problem: `There is no model. Add the line OPENAI_API_KEY=... to .env, or add "${example}".` };
  }
  const url = endpoint.safeParse(env.get('OPENAI_BASE_URL'));
  if (!url.success) return { problem: `The variable OPENAI_BASE_URL is not usable. ${url.error.issues[0]?.message}` };
  if (name === undefined) {
    return { problem: `With OPENAI_BASE_URL, DROVER_MODEL must name the model. ${howToSet('DROVER_MODEL')}` };
  }
  return { model: { name, base_url: url.data, api_key: hasKey ? OPENAI_KEY : undefined, price: {} } };
}

function modelSettings(
  model: WrittenModel,
  path: KeyPath,
  modelKey: Models['modelKey'],
  context: Context,
): ModelSettings {
  const { findings, keeper } = context;
  if (model.name === undefined) findings.missing([...path, 'name'], "Give the provider's name for this model.");
  const baseUrl = model.base_url ?? (model.api === 'messages' ? ANTHROPIC_URL : OPENAI_URL);
  const isSure = !findings.isInDoubt([...path, 'base_url']);
  const [atOpenAi, atAnthropic] = [isSure && isOpenAi(baseUrl), isSure && isAnthropic(baseUrl)];
  const keyPath = [...path, 'api_key'];
  const usualKey = () =>
    atOpenAi ? openAiKey(keyPath, context) : atAnthropic ? keeper.keep(keyPath, ANTHROPIC_KEY) : null;
  return {
    name: model.name ?? '',
    baseUrl,
    apiKey: keeper.keepIfWritten(keyPath, model.api_key, baseUrl) ?? usualKey(),
    api: model.api ?? (atOpenAi ? 'responses' : atAnthropic ? 'messages' : 'chat'),
    contextWindow: model.context_window ?? null,
    price: priceOf(model.price, [...path, 'price'], findings),
    timeoutMs: model.timeout_ms ?? null,
    maxConcurrent: model.max_concurrent_calls ?? null,
    fallback: model.fallback === undefined ? null : modelKey(model.fallback, [...path, 'fallback']),
    escalation: model.escalation === undefined ? null : modelKey(model.escalation, [...path, 'escalation']),
  };
}

function openAiKey(path: KeyPath, { env, findings, keeper }: Context): SecretRef {
  const keyIsFor = env.get('OPENAI_BASE_URL');
  if (keyIsFor !== undefined && !isOpenAi(keyIsFor) && env.has('OPENAI_API_KEY')) {
    findings.missing(
      path,
      "This model is at OpenAI, but with OPENAI_BASE_URL set, OPENAI_API_KEY may be another provider's key. " +
        'Give the model its api_key, or its base_url.',
    );
  }
  return keeper.keep(path, OPENAI_KEY);
}

function isOpenAi(url: string): boolean {
  return /^https:\/\/([a-z]+\.)?api\.openai\.com(\/|$)/i.test(url);
}

function isAnthropic(url: string): boolean {
  return /^https:\/\/api\.anthropic\.com(\/|$)/i.test(url);
}

function priceOf(price: WrittenModel['price'], path: KeyPath, findings: Findings): Price | null {
  const { input, cached, output } = price;
  if (input !== undefined && output !== undefined) return { input, cached: cached ?? input, output };
  if ((input ?? cached ?? output) === undefined) return null;
  for (const key of ['input', 'output'] as const) {
    if (price[key] === undefined) findings.missing([...path, key], 'A price needs both input and output.');
  }
  return null;
}
