import { z } from 'zod';
import type { ModelRequest, ToolCall } from '../../core/ports/model.ts';
import type { ModelProvider } from '../../core/ports/model-provider.ts';

const reply = z.object({ content: z.array(z.unknown()) });
const toolUse = z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: z.looseObject({}) });

/** The tools that a model with Anthropic's API calls in answer to the user's messages. */
export async function toolCallsByMessages(
  provider: ModelProvider,
  model: string,
  { system, messages, tools, maxOutputTokens }: ModelRequest,
  signal: AbortSignal,
): Promise<ToolCall[]> {
  const body = {
    model,
    system,
    messages: messages.flatMap((each) => (each.role === 'user' ? [{ role: each.role, content: each.text }] : [])),
    tools: tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
  };
  const headers = { 'anthropic-version': '2023-06-01' };
  const { response, failure } = await provider.send(
    { query: '', headers, maxOutputTokens, body: ({ tokens }) => ({ ...body, max_tokens: tokens }) },
    signal,
  );
  if (failure) throw failure;
  const answer = reply.safeParse(await response.json().catch(() => null)).data;
  if (!answer) throw provider.failureOf({ thrown: new Error('it is not a message of the Messages API') });
  return answer.content
    .flatMap((block) => toolUse.safeParse(block).data ?? [])
    .map(({ id, name, input }) => ({ id, name, arguments: JSON.stringify(input) }));
}
