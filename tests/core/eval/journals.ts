/** Journals written out by hand, in the shapes that each kind of agent leaves. */

let calls = 0;

/** Numbers each run's events from 1. */
export const journal = (...runs) =>
  runs.flatMap((events) => events.flat(3).map((event, index) => ({ ...event, seq: index + 1, at: 0 })));

export const reply = (toolCalls, more = {}) => ({
  type: 'model_call',
  data: { message: { role: 'assistant', text: '', toolCalls }, truncated: false, ...more },
});

/** A reply that makes one call, and the call's result. `written` is the tool's name as the model knows it. */
export function turn(name, input, result = {}, written = name) {
  const id = `call-${++calls}`;
  return [
    reply([{ id, name: written, arguments: JSON.stringify(input) }], { thread: result.thread }),
    { type: 'tool_call', data: { callId: id, name, output: '', isError: false, ...result } },
  ];
}

export const changing = (path) => ({
  tree: `tree-${++calls}`,
  diff: { patch: `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n`, truncated: false },
});

export const FINISHED = { conclusion: { kind: 'finished', report: { summary: 'Done.' } } };

export const run = (command, result) => turn('bash', { command }, result);
export const edit = (path) => turn('edit', { path }, changing(path));
export const finish = () => turn('finish', { summary: 'Done.' }, FINISHED);
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
