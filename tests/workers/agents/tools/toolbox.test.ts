import { describe, expect, it } from 'vitest';
import { rulesFor } from '../../../../core/run/permissions.ts';
import { read } from '../../../../workers/agents/tools/files.ts';
import { BOARD_TOOLS, workingTools } from '../../../../workers/agents/tools/sets.ts';
import { Toolbox } from '../../../../workers/agents/tools/toolbox.ts';
import { openWorkbench, problem, success } from './workbench.ts';

describe('a malformed call', () => {
  it('runs if its meaning is certain', async () => {
    const { use, get, session } = await openWorkbench();
    expect(await use('Write', '{"path": "a",\n "content": "1\n\t\\"2\\"\n"}')).toEqual(success('Wrote a.'));
    expect(session.entries.at(-1).data.name).toBe('write');
    expect(await use('read', { path: 'a', offset: '2', limit: null })).toEqual(success('\t"2"\n'));
    await use('write', JSON.stringify(JSON.stringify({ path: '7', content: '[1]' })));
    expect(get('7')).toBe('[1]');
    expect(await use('search', { pattern: '', path: '', glob: '7' })).toEqual(success('7'));
    const steps = [{ text: 'Test', status: 'done' }];
    await use('plan', { steps: JSON.stringify(steps) });
    expect(session.entries.at(-1).data.plan).toEqual(steps);
  });

  it('otherwise gets a result that says what to do instead', async () => {
    const { use, get } = await openWorkbench();
    for (const cutShort of ['{"path": "a", "content": "hal', '{"path": "a", "content": "half"']) {
      expect(await use('write', cutShort)).toEqual(problem(/not valid JSON.*Call write again/));
    }
    expect(get('a')).toBeNull();
    for (const input of ['', 'null', '[]', { command: 7 }, { command: 'a\0' }, { command: 'a'.repeat(200_000) }]) {
      expect(await use('bash', input)).toEqual(problem(/Call bash again with that corrected/));
    }
    expect(await use('plan', { steps: '[{"text": "Te' })).toEqual(problem(/steps/));
    expect(await use('finish', { summary: ' ' })).toEqual(problem(/summary/));
    expect(await use('constructor', {})).toEqual(problem(/no tool "constructor".*read, search, write, edit, plan/));
  });
});

it('shows a schema in a form that providers take, and leaves the given one alone', () => {
  const list = { type: ['array', 'null'], maxItems: 5_000 };
  const properties = { maxLength: { anyOf: [list, { type: 'string', maxLength: 2_000 }] }, type: { maxLength: 9 } };
  const schema = { type: 'object', properties, oneOf: [{ required: ['type'] }] };
  const [shown, ...own] = new Toolbox(null, [{ schema }, ...BOARD_TOOLS, read]).definitions;
  expect(shown.parameters).toEqual({
    type: 'object',
    properties: { maxLength: { anyOf: [{ type: list.type, items: {} }, { type: 'string' }] }, type: { maxLength: 9 } },
  });
  expect(list).not.toHaveProperty('items');
  expect(JSON.stringify(own)).not.toMatch(/"max\w+":\d{4}/);
});

describe('the tools for editing', () => {
  it.each([
    ['gpt-5.2', ['apply_patch']],
    ['openai/gpt-6-mini', ['apply_patch']],
    ['codex-mini-latest', ['apply_patch']],
    ['gpt-4o', ['write', 'edit']],
    ['gpt-oss-120b', ['write', 'edit']],
    ['claude-sonnet-4-5', ['write', 'edit']],
    ['gpt-5', ['write', 'edit'], { apply_patch: 'deny' }],
    ['gpt-5', ['write', 'edit'], { write: 'ask' }],
    ['gpt-5', ['apply_patch'], { '*': 'ask' }],
    ['gpt-4o', ['apply_patch'], { '*': 'deny', apply_patch: 'allow' }],
  ])('that %s is told of are %j', (model, expected, tools = {}) => {
    const spec = { purpose: 'work', permissions: { tools } };
    const names = new Toolbox(null, workingTools(model, spec)).definitions.map(({ name }) => name);
    expect(names.filter((name) => /write|edit|patch/.test(name))).toEqual(expected);
  });

  it('all work, whichever the model was told of', async () => {
    const { use, get } = await openWorkbench({ model: 'gpt-5' });
    await use('write', { path: 'a', content: '1' });
    await use('edit', { path: 'a', old: '1', new: '2' });
    expect(get('a')).toBe('2');
  });

  it('are refused while the agent is only planning', async () => {
    const { use } = await openWorkbench({ spec: { purpose: 'plan' } });
    for (const name of ['write', 'edit', 'apply_patch']) {
      expect(await use(name, {})).toEqual(problem(/until a person approves/));
    }
    expect(await use('bash', { command: 'true' })).toEqual(success('[No output.]'));
  });
});

describe('permissions', () => {
  it.each([
    ['apply_patch', { edit: 'deny' }, 'deny'],
    ['apply_patch', { write: 'ask', apply_patch: 'allow' }, 'ask'],
    ['apply_patch', { '*': 'deny', edit: 'allow' }, 'deny'],
    ['apply_patch', { '*': 'deny', edit: 'allow', write: 'allow' }, 'allow'],
    ['apply_patch', { '*': 'deny', apply_patch: 'allow' }, 'allow'],
    ['search', { read: 'deny' }, 'deny'],
    ['process', { '*': 'deny', bash: 'allow' }, 'allow'],
  ])('hold %s, under %j, to %s', (tool, tools, verdict) => {
    expect(rulesFor({ tool }, { tools, commands: {} })[0].verdict).toBe(verdict);
  });

  it('are asked about a call as it will run, however it was written', async () => {
    const actions = [];
    const permit = async (action) => actions.push(action) && { kind: 'denied', reason: 'Forbidden.' };
    const { use, get } = await openWorkbench({ permit });
    expect(await use('BASH', { command: ': >ran', background: 'true' })).toEqual(problem(/Forbidden/));
    expect(actions).toMatchObject([{ tool: 'bash', command: ': >ran', input: { background: true } }]);
    expect(get('ran')).toBeNull();
  });
});

describe('follow_up', () => {
  it('promises nothing where there is no board', async () => {
    const { use } = await openWorkbench({ spec: { isDirect: true } });
    expect(await use('follow_up', { title: 'Fix it', description: 'Why' })).toEqual(problem(/no board.*`finish`/));
  });

  it('files five issues at most in a conversation, and none twice', async () => {
    const { use, session } = await openWorkbench();
    const file = (title, description = 'Why') => use('follow_up', { title, description });
    expect(await file('Fix\n the  cache')).toEqual(success(/backlog/));
    expect(await file('fix the cache')).toEqual(problem(/already/));
    expect(await file('x'.repeat(201))).toEqual(problem(/title/));
    expect(await file('Long', 'x'.repeat(10_001))).toEqual(problem(/description/));
    session.runEntries = [];
    for (const title of 'abcd') await file(title);
    expect(await file('e')).toEqual(problem(/limit.*`finish`/));
    const titles = session.entries.flatMap(({ data }) => data.followUp?.title ?? []);
    expect(titles).toEqual(['Fix the cache', 'a', 'b', 'c', 'd']);
  });
});
