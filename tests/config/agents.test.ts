import { expect, it } from 'vitest';
import { chooseAgent } from '../../core/task/choices.ts';
import { load, onlyError } from './workflow-files.ts';

const APIS = ['responses', 'chat', 'messages'];
const models = (api) => `models: { default: { name: m, api: ${api}, price: { input: 1, output: 1 } } }`;

it.each([
  ['kind: builtin', ['responses', 'chat']],
  ['kind: codex', ['responses']],
  ['kind: claude', ['messages']],
  ['kind: opencode', APIS],
  ['kind: acp, command: it', APIS],
  ['kind: command, command: it', APIS],
])('an agent with %s is refused unless its model speaks one of %s', async (agent, spoken) => {
  for (const api of APIS) {
    const yaml = `agent: { ${agent} }\n${models(api)}`;
    if (spoken.includes(api)) expect((await load(yaml)).loaded).not.toBeNull();
    else expect(await onlyError(yaml)).toContain(`needs a model with "api: ${spoken[0]}"`);
  }
});

it.each([
  ['command', '{}', true, 'gets comments only as it finishes'],
  ['command', '{}', false, null],
  ['command', '{ commands: { rm: deny } }', false, 'do not bind what it does'],
  ['acp', '{ tools: { edit: ask } }', true, 'only the calls that this agent asks about'],
  ['opencode', '{ tools: { edit: ask } }', true, null],
])('says what the %s agent cannot get, with permissions %s (checking: %s)', async (kind, rules, offline, words) => {
  const { lines } = await load(`agent: { kind: ${kind}, command: it }\npermissions: ${rules}`, { offline });
  expect(lines.filter((line) => line.includes('agent.kind'))).toEqual(words ? [expect.stringContaining(words)] : []);
});

it('a label chooses the agent with its model, and is refused if it names no agent or a model that does not fit', async () => {
  const { loaded } = await load(`
agents: { Careful: { kind: claude, model: big } }
models: { default: { name: m }, big: { name: b, api: messages } }`);
  const choose = (...labels) => chooseAgent({ overrides: {} }, { labels }, loaded.workflow.settings);
  expect(choose()).toMatchObject({ kind: 'builtin', model: 'default' });
  expect(choose('Agent: careful')).toMatchObject({ kind: 'claude', model: 'big' });
  expect(() => choose('agent:careful', 'model:default')).toThrow('needs a model with "api: messages"');
  expect(() => choose('agent:codex')).toThrow('no agent called "codex"');
});
