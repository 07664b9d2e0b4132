import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { workingTools } from '../../../../workers/agents/tools/sets.ts';
import { Toolbox } from '../../../../workers/agents/tools/toolbox.ts';
import { scratchDir } from '../../../support/scratch.ts';
import { openSandbox, run } from '../../sandbox/harness.ts';

export const problem = (pattern) => ({ output: expect.stringMatching(pattern), isError: true });
export const success = (output) => ({
  output: typeof output === 'string' ? output : expect.stringMatching(output),
  isError: false,
});

/** The programs that a checkpoint needs as well, and `sleep` for the tests' own commands. */
function barePath() {
  const folder = scratchDir();
  const found = execFileSync('sh', ['-c', 'for name in git sh rm cp sleep; do command -v $name; done'], {
    encoding: 'utf8',
  });
  for (const program of found.trim().split('\n')) symlinkSync(program, join(folder, program.split('/').at(-1)));
  return folder;
}

/** Tools on a git repository in a real sandbox that has next to no programs. The journal is a list. */
export async function openWorkbench({ files = {}, model = 'some-model', spec = {}, kind = 'host', ...overrides } = {}) {
  const entries = [];
  const kept = new Map();
  const record = (type, data) => void entries.push({ type, data });
  const session = {
    spec: {
      id: 'run-1',
      purpose: 'work',
      branch: 'work',
      repo: { setup: null, checks: [] },
      sandbox: { env: {}, services: [] },
      permissions: { network: [], tools: {}, commands: {}, paths: {} },
      mcp: {},
      ...spec,
    },
    repository: { base: 'main', subjects: [], pullRequestTemplate: null },
    entries,
    runEntries: entries,
    signal: new AbortController().signal,
    msLeft: () => 60_000,
    hasNotes: async () => false,
    permit: async () => ({ kind: 'allowed' }),
    remind: async (text) => record('aside', { text }),
    reachOut: async (host) => record('reached_out', { host }),
    kept: async (name) => kept.get(name) ?? null,
    keep: async (name, bytes) => void kept.set(name, bytes),
    async callTool({ name }, _readOnly, use) {
      record('tool_call', { ...(await use()), name });
      return null;
    },
    ...overrides,
  };
  const pathOf = (path) => join(session.sandbox.workspace, path);

  const bench = {
    session,
    pathOf,
    put(contents) {
      for (const [path, content] of Object.entries(contents)) {
        mkdirSync(dirname(pathOf(path)), { recursive: true });
        writeFileSync(pathOf(path), content);
      }
    },
    get: (path) => (existsSync(pathOf(path)) ? readFileSync(pathOf(path), 'utf8') : null),
    async shell(script) {
      const { exitCode, out, err } = await run(session.sandbox, script, { env: { PATH: process.env.PATH } });
      expect(exitCode, err).toBe(0);
      return out.trim();
    },
    async replaceSandbox() {
      await session.sandbox?.close();
      session.sandbox = await openSandbox(kind, kind === 'host' ? { env: { PATH: barePath() } } : {});
      await run(session.sandbox, 'git init --quiet');
      record('prepared', { baseSha: 'HEAD', hosts: [] });
    },
    async use(name, input, tools = workingTools(model, session.spec)) {
      const call = { id: 'call', name, arguments: typeof input === 'string' ? input : JSON.stringify(input) };
      await new Toolbox(session, tools).use(call);
      const { output, isError } = entries.at(-1).data;
      return { output, isError };
    },
  };
  await bench.replaceSandbox();
  bench.put(files);
  return bench;
}
