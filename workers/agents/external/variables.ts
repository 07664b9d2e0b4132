import type { ModelAccess, Stage } from './adapter.ts';

/** What the provider's own libraries look for. */
export function modelVariables({ api, url, key }: ModelAccess): Record<string, string> {
  return api === 'messages'
    ? { ANTHROPIC_BASE_URL: url.replace(/\/v1$/, ''), ANTHROPIC_API_KEY: key }
    : { OPENAI_BASE_URL: url, OPENAI_API_KEY: key };
}

/** For a program that Drover knows nothing about. */
export function usualVariables({ model, tools }: Stage): Record<string, string> {
  return { ...modelVariables(model), DROVER_MODEL: model.name, DROVER_TOOLS_URL: tools.url };
}
