import { onTestFinished } from 'vitest';
import { serveScriptedModel } from '../../../services/onboarding/scripted-model/server.ts';

export const call = (name, input) => ({ calls: [{ name, arguments: input }] });
export const bash = (command) => call('bash', { command });
export const write = (path, content) => call('write', { path, content });
export const ask = (question) => call('ask', { question });
export const finish = (summary = 'Done.', more = {}) => call('finish', { summary, ...more });

/** All that the model was told in a request, by people, Drover and tools. */
export function textOf(request) {
  return request.messages.map((message) => (message.role === 'tool' ? message.output : message.text)).join('\n');
}

/** What the model has been told since it last spoke. */
export function newsIn(request) {
  const since = request.messages.findLastIndex(({ role }) => role === 'assistant') + 1;
  return textOf({ messages: request.messages.slice(since) });
}

/** A step that keeps its call in flight until `release`. `reached` resolves once the model is being called. */
export function held(reply) {
  const [reached, released] = [deferred(), deferred()];
  const step = async (request) => {
    reached.resolve(request);
    await released.promise;
    return typeof reply === 'function' ? reply(request) : reply;
  };
  return Object.assign(step, { reached: reached.promise, release: released.resolve });
}

function deferred() {
  const result = {};
  result.promise = new Promise((resolve) => {
    result.resolve = resolve;
  });
  return result;
}

/**
 * A scripted model on loopback. `script` is a function of the request, or a list of replies and such functions. A
 * list is followed by how far the conversation has come, so a repeated call gets the same reply, and each task
 * plays it from the start. `steps` can be added to while the test runs.
 */
export async function startModel(script) {
  const requests = [];
  const steps = Array.isArray(script) ? script : [];
  const server = await serveScriptedModel((request) => {
    requests.push(request);
    const step = Array.isArray(script)
      ? steps[request.messages.filter(({ role }) => role === 'assistant').length]
      : script;
    if (!step) return { status: 400, message: `The test's script has ended. The model was told: ${newsIn(request)}` };
    return typeof step === 'function' ? step(request) : step;
  });
  onTestFinished(() => server.close());
  return { url: server.url, requests, steps };
}

/** One reply that makes the calls of several. */
export const together = (...replies) => ({ calls: replies.flatMap(({ calls }) => calls) });

/** A step, or a whole script, that adds a file and finishes. So each run costs exactly one request. */
export const deliver = (request) => together(write(`change-${request.messages.length}.txt`, 'Changed.\n'), finish());

/** The identifier of the issue that a request is about. */
export const issueOf = (request) => /\b[A-Z]+-\d+\b/.exec(request.messages[0].text)[0];
