/** The models, MCP servers and registries that an agent calls on. */

import { Outage, Refusal, rootCause } from '../../../core/errors.ts';
import { parseJsonObject } from '../../../core/json.ts';
import type { ModelRequest } from '../../../core/ports/model.ts';
import type { ModelSettings, Registry } from '../../../core/settings.ts';
import { plural } from '../../../core/text/format.ts';
import { type Examination, skipped, type Verdict, warning } from './examination.ts';
import type { DoctorParts } from './parts.ts';
import type { Unset } from './variables.ts';

const TOOL = 'report';
const TINY_CALL: ModelRequest = {
  system: 'You are testing a connection. Answer only by calling the tool.',
  messages: [{ role: 'user', text: `Call ${TOOL} with the status "ok".` }],
  tools: [
    {
      name: TOOL,
      description: 'Reports a status.',
      parameters: { type: 'object', properties: { status: { type: 'string' } }, required: ['status'] },
    },
  ],
  // A model that reasons spends some of this before it answers.
  maxOutputTokens: 2_048,
  cacheKey: 'doctor',
};

export async function examineAgentNeeds(exam: Examination, parts: DoctorParts, unset: Unset): Promise<void> {
  const { models, mcp, sandbox } = parts.settings;
  for (const [key, model] of Object.entries(models)) {
    const name = `Model ${key}`;
    await exam.check(name, { needs: unset(model) }, (signal) => callTool(parts, model, signal));
    // One that cannot be opened has just been reported.
    const described = await parts.model({ ...model, apiKey: null }).catch(() => null);
    if (described?.price === null) {
      const message = 'Its price is not known, so only the budgets in tokens limit what it spends.';
      exam.note(name, warning(message, `Set \`models.${key}.price\`, in dollars per million tokens.`));
    }
    if (described?.contextWindow === null) {
      const message = 'Its context window is not known, so long conversations may be compacted too early or too late.';
      exam.note(name, warning(message, `Set \`models.${key}.context_window\`.`));
    }
  }
  for (const [name, server] of Object.entries(mcp)) {
    if (!('url' in server)) continue;
    await exam.check(`MCP ${name}`, { needs: unset(server) }, async (signal) =>
      offering(await parts.countTools(server, signal)),
    );
  }
  for (const registry of sandbox.registries) {
    await exam.check(`Registry ${registry.url}`, { needs: unset(registry) }, (signal) =>
      tryToken(registry, parts.registryHeaders(registry), signal),
    );
  }
}

export function offering(tools: number): string {
  return `It offers ${plural(tools, 'tool')}.`;
}

async function callTool(parts: DoctorParts, model: ModelSettings, signal: AbortSignal): Promise<string> {
  const calls = await parts.toolCalls(model, TINY_CALL, signal);
  if (calls.some((call) => call.name === TOOL && hasStatus(call.arguments))) {
    return `${model.name} called a tool, through the ${model.api} API.`;
  }
  throw new Refusal(
    `${model.name} answered, but ${calls.length > 0 ? 'its tool call was malformed' : 'called no tool'}. Agents work only through tools.`,
    'Choose a model that supports tool calling. On a server of your own, switch that on.',
  );
}

function hasStatus(json: string): boolean {
  return typeof parseJsonObject(json)?.status === 'string';
}

/** Registries share no way to ask who one is. A token is proved by opening an address that is shut without it. */
async function tryToken(
  { url, token }: Registry,
  signed: Record<string, string>,
  signal: AbortSignal,
): Promise<string | Verdict> {
  const statusWith = async (headers: Record<string, string>) => {
    const response = await fetch(`${url}/`, { headers, redirect: 'manual', signal }).catch((error) => {
      throw new Outage('The registry', rootCause(error));
    });
    await response.body?.cancel();
    if (response.status >= 500) throw new Outage('The registry', `it answered ${response.status}`);
    return response.status;
  };
  const status = await statusWith(signed);
  const fix = `Set ${token.ref} to a token that can read it. Some registries also need \`username\`.`;
  if (status === 401) throw new Refusal('It does not accept the token.', fix);
  if (status === 403) return warning('It answered 403 to the token, as some do for their top address alone.', fix);
  if ([401, 403].includes(await statusWith({}))) return 'It accepts the token.';
  return skipped('It answers, but asks for no token at this address. Only a download, as in `setup`, can prove it.');
}
