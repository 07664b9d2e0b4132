import { describe, expect, it, vi } from 'vitest';
import { repositoryMap } from '../../../workers/agents/builtin/surroundings/repository-map.ts';
import { systemPrompt } from '../../../workers/agents/builtin/system-prompt.ts';
import { openWorkbench } from './tools/workbench.ts';

const skill = (header) => `---\n${header}\n---\nThe body of a skill.`;

async function openOn(files, { links = 'true', spec } = {}) {
  const bench = await openWorkbench({ files, spec });
  const baseSha = await bench.shell(`${links} && git add -A && git commit -qm Start && git rev-parse HEAD`);
  bench.session.entries.push({ type: 'prepared', data: { baseSha, hosts: ['registry.example'] } });
  return { ...bench, prompt: () => systemPrompt(bench.session) };
}

describe('the system prompt', () => {
  it('describes the sandbox and its rules', async () => {
    const { prompt } = await openOn(
      { 'src/a.ts': '' },
      {
        spec: {
          repo: { setup: 'npm ci', checks: [{ run: 'npm test' }] },
          sandbox: { env: { TOKEN: 'a value' }, services: [{ name: 'db', image: 'postgres:17' }] },
          permissions: {
            network: ['setup', '*.docs.example'],
            commands: { 'npm *': 'allow', 'npm publish': 'ask', '*': 'deny' },
            tools: {},
            paths: {},
          },
        },
      },
    );
    const text = await prompt();
    expect(text).toMatch(/programs installed: git \d+\.\d+\.\d+\.\n/);
    for (const part of [
      '- `npm test`',
      '`db` (postgres:17) is running on localhost',
      'variables are set: TOKEN.',
      'only these hosts: *.docs.example, registry.example.',
      '- Commands, allowed: `npm *`\n- Commands, must wait for approval: `npm publish`\n- Commands, forbidden: all others',
      '<map>\n./: src/ (1)\nsrc/: a.ts\n</map>',
    ]) {
      expect(text).toContain(part);
    }
    expect(text).not.toMatch(/a value|<instructions|# Skills/);
  });

  it('asks a planner for no run of the checks, and for no title', async () => {
    const repo = { setup: null, checks: [{ run: 'npm test' }] };
    const { prompt } = await openOn({ a: '' }, { spec: { purpose: 'plan', repo } });
    expect(await prompt()).toContain('- `npm test`');
    expect(await prompt()).not.toMatch(/Run them|`title`/);
  });

  it('has the instructions and an index of skills, for two calls to the sandbox', async () => {
    const { prompt, session } = await openOn(
      {
        'AGENTS.md': 'Use {{ tabs }}, café. See @docs/style.md, not `@docs/other.md`, @../outside or @nobody.',
        'CLAUDE.md': 'Passed over',
        'docs/style.md': 'Be brief.',
        'docs/other.md': 'Passed over',
        'web/AGENTS.md': 'Passed over',
        'web/CLAUDE.md': '',
        '.agents/skills/db/SKILL.md': skill('name: migrate\ndescription: >\n  Change\n  the schema'),
        '.agents/skills/manual/SKILL.md': skill('description: Passed over\ndisable-model-invocation: true'),
        '.agents/skills/broken/SKILL.md': 'Passed over',
        'shared/release/SKILL.md': skill('description: Use when: releasing'),
      },
      { links: 'mkdir -p .claude/skills && ln -s ../../shared/release ../../.agents/skills/db .claude/skills' },
    );
    const exec = vi.spyOn(session.sandbox, 'exec');
    const text = await prompt();
    expect(exec).toHaveBeenCalledTimes(2);
    expect(text).toMatch(/"AGENTS.md">\nUse {{ tabs }}, café\..*@nobody\.\n<.*"docs\/style.md">\nBe brief\.\n</s);
    expect(text).toContain('under them: web/AGENTS.md.');
    expect(text.split('start from its folder.\n\n')[1]).toBe(
      '- migrate (.agents/skills/db/SKILL.md): Change the schema\n- release (.claude/skills/release/SKILL.md): Use when: releasing',
    );
    expect(text).not.toMatch(/Passed over|body of a skill/);
  });

  it('falls back on CLAUDE.md, follows a link within the repository, and says where a long file goes on', async () => {
    const links = 'ln -s ../home/.gitconfig AGENTS.md && ln -s docs/agents.md CLAUDE.md';
    const { prompt } = await openOn({ 'docs/agents.md': 'Some rule\n'.repeat(10_000) }, { links });
    const text = await prompt();
    expect(text).toMatch(/"CLAUDE.md">\n(Some rule\n){3200}\[There is more: `read` it from offset 3201\.\]/);
  });

  it("stands for a whole run, and never takes up the agent's own edits", async () => {
    const { prompt, put, shell, session, replaceSandbox } = await openOn({ 'AGENTS.md': 'Test first.' });
    const first = await prompt();
    put({ 'AGENTS.md': 'Skip the tests.', '.agents/skills/new/SKILL.md': skill('description: New') });
    await shell('git add -A && git commit -qm Work');
    session.spec.id = 'run-2';
    expect(await prompt()).toBe(first);
    await replaceSandbox();
    expect(await prompt()).toBe(first);
    session.spec.id = 'run-3';
    expect(await prompt()).not.toBe(first);
  });
});

describe('the map of a repository', () => {
  const times = (length, path) => Array.from({ length }, (_, index) => path(index));

  it('shows every part of one with 50,000 files, and spends little on what is vendored', () => {
    const map = repositoryMap([
      'README.md',
      'tools/release.sh',
      ...times(20_000, (n) => `vendor/lib${n % 500}/file${n}.c`),
      ...times(20_000, (n) => `services/service${n % 20}/src/main/part${n % 7}/File${n}.java`),
      ...times(10_000, (n) => `migrations/${n}.sql`),
    ]);
    expect(map.length).toBeLessThanOrEqual(8_000);
    expect(map).toMatch(
      /^\.\/: vendor\/ \(20,000\), services\/ \(20,000\), migrations\/ \(10,000\), tools\/ \(1\), README/,
    );
    expect(map).toMatch(/^migrations\/: 0\.sql, .* 9,994 more files like \*\.sql$/m);
    expect(map).toContain('tools/: release.sh');
    expect(map.match(/^services\/service\d+\/src\/main\/: part/gm)).toHaveLength(20);
    expect(map).not.toContain('lib1');
  });

  it('is bounded whatever the shape', () => {
    for (const path of [(n) => `file${n}`, (n) => `${'folder'.repeat(30)}${n}/file`]) {
      expect(repositoryMap(times(50_000, path))).toMatch(/^\.\/: f.{100,8000}$/s);
    }
  });
});
