import { packageFile } from '../../../support/package-files.ts';
import { recorded } from '../runs/support.ts';
import { newsIn } from '../support/model.ts';
import { startWorld } from '../support/world.ts';

const run = (name) => `'${process.execPath}' '${packageFile(`tests/e2e/agents/programs/${name}-agent.mjs`)}'`;

export const ACP = { kind: 'acp', command: run('acp') };
export const COMMAND = { kind: 'command', command: run('command') };

/**
 * A world whose model has a queue of replies for each issue, by title, since an agent that is told a summary has no
 * replies in its conversation to count. `asked[title]` are the requests.
 */
export async function startAgentWorld(queues, options) {
  const asked = Object.fromEntries(Object.keys(queues).map((title) => [title, []]));
  const script = (request) => {
    const [, title] = /^Your task is issue \S+: (.*)/m.exec(request.messages[0].text);
    const step = queues[title][asked[title].push(request) - 1];
    if (!step) return { status: 400, message: `The test's script has ended. The model was told: ${newsIn(request)}` };
    return typeof step === 'function' ? step(request) : step;
  };
  const world = await startWorld({ script, ...options });
  return Object.assign(world, {
    asked,
    news: (title) => asked[title].map(newsIn),
    readyFor: (agent, title, ...labels) => world.ready({ title, labels: [`agent:${agent}`, ...labels] }),
    /** The names of the recorded tool calls, with a `!` after each that failed. */
    steps: async (issue) =>
      (await recorded(world, issue, 'tool_call')).map(({ name, is_error }) => name + (is_error ? '!' : '')).join(' '),
  });
}
