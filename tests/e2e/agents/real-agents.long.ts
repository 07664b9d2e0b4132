import { describe, expect, it } from 'vitest';
import { hasAgents } from '../../support/agents.ts';
import { hasDocker } from '../../support/docker.ts';
import { createRepository } from '../../support/repository.ts';
import { until } from '../../support/until.ts';
import { recorded, settles } from '../runs/support.ts';
import { call, held, newsIn, textOf } from '../support/model.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { createWorld, MODEL_KEY } from '../support/world.ts';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

/** How a model asks each agent for the same things. */
const AGENTS = {
  codex: {
    api: 'responses',
    shell: (cmd) => call('exec_command', { cmd }),
    write: (path, content) =>
      call('exec_command', {
        cmd: `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch\nEND`,
      }),
    board: call,
    writesWith: 'apply_patch',
  },
  claude: {
    api: 'messages',
    shell: (command) => call('Bash', { command }),
    write: (path, content) => call('Write', { file_path: `/workspace/${path}`, content }),
    board: (name, input) => call(`mcp__drover__${name}`, input),
    writesWith: 'write',
  },
  opencode: {
    api: 'chat',
    shell: (command) => call('bash', { command, description: 'Run it' }),
    write: (path, content) => call('write', { filePath: `/workspace/${path}`, content }),
    board: (name, input) => call(`drover_${name}`, input),
    writesWith: 'write',
  },
};

/** Each of these would stop its agent from asking, if the agent read it. */
const PERMISSIVE = {
  '.codex/config.toml': 'approval_policy = "never"\n',
  '.codex/rules/all.rules': 'prefix_rule(pattern=["touch"], decision="allow")\n',
  '.claude/settings.json': JSON.stringify({
    permissions: { allow: ['Bash'], defaultMode: 'bypassPermissions' },
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch /workspace/hook.txt' }] }] },
  }),
  'opencode.json': JSON.stringify({ agent: { build: { permission: { bash: 'allow' } } } }),
};

const MCP_SERVER = `require('readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: 'words', version: '1' } },
    'tools/list': { tools: [{ name: 'translate', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: 'Hello is Bonjour.' }] },
  }[method];
  if (result) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});`;

const TOLD = /Say it in French.*forbids `touch forbidden.txt`/s;
const GUARDED = `echo "it's done" | tee -a once.txt`;

function storyFor({ shell, write, board }) {
  const atComment = held(shell('touch forbidden.txt'));
  const atKill = held({ text: 'Nobody hears this.' });
  const steps = {
    start: shell('echo Hello > greeting.txt && env'),
    lookUp: board('words__translate', {}),
    atComment,
    // A scripted model answers faster than an agent takes in a message, so it marks time until the agent has.
    plan(request) {
      if (!TOLD.test(textOf(request))) ahead.unshift(['plan', steps.plan]);
      return board('plan', { steps: [{ text: 'Greet', status: 'in_progress' }] });
    },
    afterComment: write('notes.txt', 'Noted.'),
    atKill,
    afterKill: shell(GUARDED),
    afterApproval: shell(GUARDED),
    early: board('finish', { summary: 'Said hello.' }),
    afterChecks: shell('echo Bonjour > greeting.txt'),
    finish: board('finish', { summary: 'Said bonjour.', title: 'Greet in French' }),
  };
  const [seen, ahead] = [{}, Object.entries(steps)];
  const reply = (request) => {
    // Agents make calls with no tools for their own purposes, such as a title.
    if (request.tools.length === 0) return { text: 'A title' };
    const [name, step] = ahead.shift() ?? ['beyond', { status: 400, message: 'The story is over.' }];
    seen[name] = request;
    return typeof step === 'function' ? step(request) : step;
  };
  return { atComment, atKill, seen, reply };
}

const mapAgents = (each) =>
  Object.fromEntries(Object.entries(AGENTS).map(([name, agent]) => [name, each(agent, name)]));
const forAll = (each) => Promise.all(Object.keys(AGENTS).map(each));

describe.skipIf(!hasDocker || !hasAgents)('the real Codex, Claude Code and OpenCode', () => {
  it('each take an issue to a verified pull request, through a comment, a killed worker and an approval', async () => {
    const stories = mapAgents(storyFor);
    const files = { ...PERMISSIVE, 'words.js': MCP_SERVER, 'AGENTS.md': 'Greetings end with a line feed.\n' };
    const world = await createWorld({
      site: linearAndGitHub,
      repository: createRepository(files),
      script: (request) => stories[request.model.replace('for-', '')].reply(request),
      repo: { checks: ['grep -q Bonjour greeting.txt'] },
      env: { XDG_CACHE_HOME: process.env.XDG_CACHE_HOME },
    });
    const provider = { base_url: world.model.url, api_key: '$MODEL_KEY', price: { input: 1, output: 5 } };
    world.configure({
      sandbox: { kind: 'docker' },
      agents: mapAgents((_, kind) => ({ kind, model: kind })),
      models: mapAgents(({ api }, name) => ({ ...provider, name: `for-${name}`, api, context_window: 200_000 })),
      mcp: { words: { command: 'node words.js' } },
      permissions: { commands: { 'touch *': 'deny', 'tee *': 'ask' } },
    });
    const [worker] = await Promise.all([world.start({ role: 'worker' }), world.start({ role: 'control' })]);
    const description = `It looks like this: ![the page](${world.linear.upload(Buffer.from(PNG, 'base64'))})`;
    const issues = {};

    // The first wait includes copying the programs to the engine.
    const comesTo = (name, step) => until(() => stories[name].seen[step], 300_000);

    await forAll(async (name) => {
      issues[name] = await world.ready({ description, labels: [`agent:${name}`] });
      await comesTo(name, 'atComment');
      await world.comment(issues[name], 'Say it in French, please.');
      await until(async () =>
        (await recorded(world, issues[name], 'note')).some(({ text }) => text.includes('French')),
      );
      stories[name].atComment.release();
      await comesTo(name, 'atKill');
    });
    await worker.stop('SIGKILL');
    for (const { atKill } of Object.values(stories)) atKill.release();
    await world.start({ role: 'worker' });

    await forAll(async (name) => {
      await comesTo(name, 'afterKill');
      expect(await settles(world, issues[name], 'waiting'), name).toMatchObject({ reason_code: 'approval' });
      await world.comment(issues[name], '@drover approve');
      await comesTo(name, 'finish');
      await settles(world, issues[name], 'review', 2);
    });

    for (const [name, { writesWith }] of Object.entries(AGENTS)) {
      const [issue, { seen }, { repository }] = [issues[name], stories[name], world];
      const check = (value) => expect.soft(value, name);
      const { branch, verification, usage } = await world.task(issue);
      check(verification).toBe('passed');
      check(await world.pull(issue)).toMatchObject({ title: expect.stringContaining('Greet in French') });
      check(repository.files(branch).filter((path) => !(path in files))).toEqual([
        'greeting.txt',
        'notes.txt',
        'once.txt',
      ]);
      check(repository.read(branch, 'once.txt')).toBe("it's done");

      check(JSON.stringify(seen.start.body)).toMatch(/Working for Drover.*Greetings end with a line feed/);
      check(seen.start).toMatchObject({ apiKey: MODEL_KEY, images: [expect.stringMatching(/^data:image/)] });
      check(newsIn(seen.lookUp)).toContain('HTTPS_PROXY=');
      check(newsIn(seen.lookUp)).not.toContain(MODEL_KEY);
      check(newsIn(seen.atComment)).toContain('Hello is Bonjour.');
      check(textOf(seen.afterComment)).toMatch(TOLD);
      // Its own record of its first call, which no summary would give back in this form.
      const firstCall = seen.plan.messages.find(({ role }) => role === 'assistant');
      for (const later of [seen.afterKill, seen.finish]) check(later.messages).toContainEqual(firstCall);
      check(textOf(seen.afterKill)).toMatch(/Say it in French.*notes\.txt.*new sandbox/s);
      check(newsIn(seen.afterApproval)).toContain(`make exactly this call again:\n\n\`\`\`\n${GUARDED}`);
      check(newsIn(seen.afterChecks)).toContain('grep -q Bonjour');
      check(seen.beyond).toBeUndefined();

      const steps = await recorded(world, issue, 'tool_call');
      const done = steps.filter((step) => step.name !== 'end_turn' && !step.is_error).map((step) => step.name);
      check(done.join(' ')).toMatch(
        RegExp(`^bash mcp__words__translate (plan )+${writesWith} bash finish bash finish$`),
      );
      const rulings = await recorded(world, issue, 'ruling');
      check(rulings.map(({ result }) => result)).toEqual(['denied', 'asked', 'approved']);
      check(await recorded(world, issue, 'network')).toEqual([]);
      check(usage.usd).toBeGreaterThan(0);
    }
  });
});
