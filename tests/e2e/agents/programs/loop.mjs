// The least that an agent can be. It gives up on a model at its first error.
import { exec } from 'node:child_process';

const { OPENAI_BASE_URL, OPENAI_API_KEY, DROVER_MODEL } = process.env;

export function bash(command) {
  return new Promise((resolve) => exec(command, (error, output) => resolve({ output, isError: error !== null })));
}

/** Adds to `messages` until the model calls no tool, and returns its last words. */
export async function converse(messages, use) {
  for (;;) {
    const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
      method: 'POST',
      headers: { authorization: `Bearer ${OPENAI_API_KEY}` },
      body: JSON.stringify({ model: DROVER_MODEL, messages }),
    });
    if (!response.ok) throw new Error(await response.text());
    const { message } = (await response.json()).choices[0];
    if (!message.tool_calls?.length) return message.content;
    const results = [];
    for (const { id, function: call } of message.tool_calls) {
      results.push({ role: 'tool', tool_call_id: id, content: await use(id, call.name, JSON.parse(call.arguments)) });
    }
    messages.push(message, ...results);
  }
}

export async function post(name, input) {
  const response = await fetch(`${process.env.DROVER_TOOLS_URL}/${name}`, {
    method: 'POST',
    body: JSON.stringify(input),
  });
  return response.text();
}
