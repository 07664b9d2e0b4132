import { describe, expect, it } from 'vitest';
import { catalogue } from '../../../../workers/agents/tools/mcp/catalogue.ts';
import { withMcpTools } from '../../../../workers/agents/tools/mcp.ts';
import { parametersOf } from '../../../../workers/agents/tools/parameters.ts';
import { hasDocker } from '../../../support/docker.ts';
import { STDIO_SERVER, serve, startHttpServer } from './mcp-servers.ts';
import { openWorkbench, problem, success } from './workbench.ts';

const KEY = 'the-key-of-the-mail-server';
const local = { command: `${process.execPath} server.cjs` };
const remote = (url) => ({ url, headers: { 'X-Key': { prefix: 'Bearer ', secret: { ref: '$KEY' } } } });

async function openWith(mcp, options) {
  const bench = await openWorkbench({ spec: { mcp }, secret: async () => KEY, ...options });
  await bench.use('write', { path: 'server.cjs', content: STDIO_SERVER });
  const working = (work) =>
    withMcpTools(bench.session, (tools) => work((name, input = {}) => bench.use(`mcp__${name}`, input, tools), tools));
  const recorded = (wanted) => bench.session.entries.flatMap(({ type, data }) => (type === wanted ? data : []));
  return { ...bench, working, recorded };
}

describe('a server with a command', () => {
  it.skipIf(!hasDocker)('runs inside the container, and only while the agent works', async () => {
    const { working, use } = await openWith({ local: { command: 'exec node server.cjs' } }, { kind: 'docker' });
    const isRunning = async () => !(await use('bash', { command: 'kill -0 $(cat .git/server.pid)' })).isError;
    await working(async (call, tools) => {
      expect(tools.map(({ name }) => name)).toEqual(['crash', 'flood', 'hang', 'touch'].map((n) => `mcp__local__${n}`));
      expect(tools.some(({ readOnly }) => readOnly)).toBe(false);
      expect(await call('local__touch', { path: 'touched' })).toEqual(success('Touched'));
      expect(await isRunning()).toBe(true);
    });
    expect(await use('search', { glob: 'touch*' })).toEqual(success('touched'));
    expect(await isRunning()).toBe(false);
  });

  it('is started again after it crashes, hangs or floods, but not after it refuses a call', async () => {
    const { working, session, get } = await openWith({ local });
    await working(async (call) => {
      const pid = get('.git/server.pid');
      expect(await call('local__touch', { path: '' })).toEqual(problem(/No path/));
      await call('local__touch', { path: 'a' });
      expect(get('.git/server.pid')).toBe(pid);
      expect(await call('local__crash')).toEqual(problem(/"local" failed.*Out of luck.*before you repeat it/s));
      expect(await call('local__flood', { length: 11_000_000 })).toEqual(problem(/"local" failed.*over 10 MiB/));
      expect(await call('local__flood', { length: 100_000 })).toEqual(success(/^\[This output is cut.{0,31000}$/s));
      session.msLeft = () => 100;
      expect(await call('local__hang')).toEqual(problem(/did not answer within 0\.1 s/));
      session.msLeft = () => 60_000;
      expect(await call('local__touch', { path: 'a' })).toEqual(success('Touched'));
    });
  });
});

describe('a server with a url', () => {
  it('gets its key from the worker, which shows it to nobody', async () => {
    const marks = [];
    const server = await startHttpServer(({ copies }, headers) => {
      marks.push(recorded('reached_out').length);
      return `${headers['x-key'] === `Bearer ${KEY}`}: ${headers['x-key']}\n`.repeat(copies);
    });
    const { working, recorded, get } = await openWith({ mail: remote(server.url) });
    await working(async (call) => {
      expect(await call('mail__send', { copies: '1' })).toEqual(success('true: Bearer [redacted]\n'));
      const { output } = await call('mail__send', { copies: 5_000 });
      expect(get(/The rest is in (\S+):/.exec(output)[1])).not.toContain(KEY);
      expect(await call('mail__send', {})).toEqual(problem(/copies/));
    });
    expect(marks).toEqual([1, 2]);
    expect(server.sessions.size).toBe(0);
  });

  it('is connected to again when it has forgotten its session, and cannot flood the worker', async () => {
    const server = await startHttpServer(({ copies }) => 'x'.repeat(copies));
    const { working } = await openWith({ mail: remote(server.url) });
    await working(async (call) => {
      server.sessions.clear();
      expect(await call('mail__send', { copies: 1 })).toEqual(problem(/HTTP 404/));
      expect(await call('mail__send', { copies: 1 })).toEqual(success('x'));
      expect(await call('mail__send', { copies: 11_000_000 })).toEqual(problem(/over 10 MiB/));
    });
  });

  it('does not hold up a run that is stopped', async () => {
    const stop = new AbortController();
    const server = await startHttpServer(() => new Promise(() => stop.abort(new Error('Stopped'))));
    const { working } = await openWith({ mail: remote(server.url) }, { signal: stop.signal });
    await expect(working((call) => call('mail__send', { copies: 1 }))).rejects.toThrow('Stopped');
  });
});

describe('the list of tools', () => {
  it('leaves out the servers that are down, says so once, and stands for the whole run', async () => {
    const elsewhere = [];
    const target = await serve((request, response) => elsewhere.push(request.headers) && response.end());
    const { working, recorded, session, shell } = await openWith({
      local,
      absent: { command: 'no-such-program' },
      locked: remote(await serve(({ headers }, response) => response.writeHead(401).end(`Bad ${headers['x-key']}`))),
      moved: remote(await serve((_, response) => response.writeHead(307, { location: target }).end())),
    });
    const list = () => working(async (_, tools) => tools.map(({ name }) => name));
    const names = await list();
    expect(names).toHaveLength(4);
    await shell('rm server.cjs');
    expect(await list()).toEqual(names);
    expect(recorded('aside')).toEqual([
      { text: expect.stringMatching(/"absent".*not found.*"locked".*\[redacted\] \(HTTP 401\).*"moved".*Go on/s) },
    ]);
    expect(elsewhere).toEqual([]);
    session.spec.id = 'run-2';
    expect(await list()).toEqual([]);
  });

  it('fits what providers accept, in an order of its own', () => {
    const offered = (name, inputSchema = { type: 'object' }) => ({ name, description: 'd'.repeat(9_000), inputSchema });
    const awkward = ['b__c', 'x.y', 'x_y', 'x/y', `${'long'.repeat(20)}1`, `${'long'.repeat(20)}2`].map((n) =>
      offered(n),
    );
    const listed = [
      ['a', [...awkward, offered('huge', { type: 'object', title: 't'.repeat(30_000) })]],
      ['a__b', [offered('c')]],
      ['z', Array.from({ length: 100 }, (_, index) => offered(`t${index}`))],
    ];
    const { offers, leftOut } = catalogue(new Map(listed));
    expect(new Set(offers.map(({ name }) => name)).size).toBe(100);
    for (const { name, description, schema } of offers) {
      expect(name).toMatch(/^mcp__[\w-]{1,59}$/);
      expect([description.length < 2_100, parametersOf({ schema }).properties]).toEqual([true, {}]);
    }
    expect([leftOut.length, leftOut[0]]).toEqual([8, 'mcp__a__huge']);
    expect(catalogue(new Map(listed.map(([name, tools]) => [name, tools.toReversed()]).reverse())).offers).toEqual(
      offers,
    );
  });
});
