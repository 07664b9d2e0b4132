import { once } from 'node:events';
import { mkdtempSync, rmdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { type Sandbox, SandboxLost } from '../../../core/ports/sandbox.ts';
import { until } from '../../support/until.ts';
import { createSandboxes, KINDS, openSandbox, run, sandboxRequest } from './harness.ts';

for (const { kind, isAvailable } of KINDS) {
  describe.skipIf(!isAvailable)(`a ${kind} sandbox`, () => {
    let sandbox: Sandbox;
    const spawn = (script, env = {}) => sandbox.spawn({ argv: ['sh', '-c', script], env });
    const hasEnded = async (pid) => (await run(sandbox, `ps -o stat= -p ${pid} | grep -qv Z`)).exitCode !== 0;
    const nextLine = async ({ stdout }) => {
      const [chunk] = await once(stdout.resume(), 'data');
      return String(chunk).trim();
    };

    beforeAll(async () => {
      const hostDir = mkdtempSync(join(tmpdir(), 'drover-'));
      sandbox = await createSandboxes({ hostDir }).open(sandboxRequest(kind));
      return async () => {
        await sandbox.close();
        rmdirSync(hostDir);
      };
    });

    describe('a spawned process', () => {
      test('is talked to as it runs, and leaves its status and the end of its errors', async () => {
        const child = await spawn('while read word; do echo "$TO $word"; done; seq 9999 >&2; exit 4', { TO: 'hi' });
        for (const word of ['one', 'two']) {
          child.stdin.write(`${word}\n`);
          expect(await nextLine(child)).toBe(`hi ${word}`);
        }
        child.stdin.end();
        const { exitCode, stderr } = await child.exited;
        expect([exitCode, stderr.length, stderr.slice(-10)]).toEqual([4, 8192, '9998\n9999\n']);
      });

      test('is held up by unread output, of which nothing is lost', async () => {
        const child = await spawn('head -c 20000000 /dev/zero; touch written');
        await once(child.stdout, 'readable');
        expect((await run(sandbox, 'head -c 40000000 /dev/zero; test -e written')).exitCode).toBe(1);
        expect((await buffer(child.stdout)).length).toBe(20_000_000);
      });

      test('is killed with its group, even while both its streams are full', async () => {
        const child = await spawn('sleep 600 & echo $! >child.pid; yes');
        child.stdin.write(Buffer.alloc(8_000_000));
        await once(child.stdout, 'readable');
        child.kill();
        expect((await child.exited).exitCode).toBe(137);
        await until(() => hasEnded('"$(cat child.pid)"'));
      });

      test('is killed when its output is given up', async () => {
        const child = await spawn('echo up; sleep 600');
        await nextLine(child);
        child.stdout.destroy();
        expect((await child.exited).exitCode).toBe(137);
      });

      test('ends its output though a daemon holds it open, and drops later input', async () => {
        const daemon = `require('child_process').spawn('sleep', ['600'], { detached: true, stdio: 'inherit' }).unref()`;
        const child = await spawn('node -e "$DAEMON"; echo bye', { DAEMON: daemon });
        expect(await text(child.stdout)).toBe('bye\n');
        for (const _ of [1, 2, 3]) await new Promise((done) => child.stdin.write(Buffer.alloc(1_000_000), done));
      });

      test('that is not there exits as in a shell', async () => {
        const child = await sandbox.spawn({ argv: ['no-such-program'] });
        expect(await child.exited).toMatchObject({ exitCode: 127, stderr: 'no-such-program: command not found\n' });
        expect(await text(child.stdout)).toBe('');
      });

      test('ends with its sandbox', async () => {
        const other = await openSandbox(kind);
        const child = await other.spawn({ argv: ['cat'] });
        await other.close();
        await expect(child.exited).rejects.toThrow(SandboxLost);
        expect(await text(child.stdout)).toBe('');
        await expect(other.spawn({ argv: ['cat'] })).rejects.toThrow(SandboxLost);
      });
    });

    describe('a served handler', () => {
      const echo = async (request) => new Response(`${new URL(request.url).pathname} ${await request.text()};`);

      test('answers under its path, on one connection, and is not the outside', async () => {
        const url = sandbox.serve('/echo', echo);
        sandbox.beforeConnecting(() => Promise.reject(new Error('reached out')));
        const { out } = await run(sandbox, `curl -s -d hi -w '%{num_connects} ' ${url} ${url}/b ${url}es`);
        expect(out).toMatch(/^\/echo hi;1 \/echo\/b hi;0 Drover's gateway is an HTTP proxy/);
        expect((await run(sandbox, `curl -s --noproxy '' ${url}/c`)).out).toBe('/echo/c ;');
        expect(sandbox.takeNetworkUse()).toEqual({ reached: [], refused: [] });
      });

      test('streams across a change of policy, and learns when the client leaves', async () => {
        let events: ReadableStreamDefaultController;
        let signal: AbortSignal;
        const cancel = vi.fn();
        const url = sandbox.serve('/events', async (request) => {
          signal = request.signal;
          const start = (controller) => {
            events = controller;
            events.enqueue(Buffer.from('first\n'));
          };
          return new Response(new ReadableStream({ start, cancel }));
        });
        const client = await spawn(`curl -sN ${url}`);
        expect(await nextLine(client)).toBe('first');
        sandbox.setNetwork({ hosts: [], publicHosts: [] });
        events.enqueue(Buffer.from('second\n'));
        expect([await nextLine(client), signal.aborted]).toEqual(['second', false]);
        client.kill();
        await until(() => signal.aborted && cancel.mock.calls.length === 1);
      });

      test.each(['', '-H Transfer-Encoding:chunked'])('refuses a body over the limit %s', async (option) => {
        const url = sandbox.serve('/echo', echo);
        const script = `head -c 33554433 /dev/zero | curl -s -w '%{http_code}' ${option} --data-binary @- ${url}`;
        expect((await run(sandbox, script)).out).toBe('Drover takes a request body of at most 32 MiB.\n413');
      });

      test('keeps its own errors to itself', async () => {
        const url = sandbox.serve('/bug', () => Promise.reject(new Error('a secret')));
        expect((await run(sandbox, `curl -s -w '%{http_code}' ${url}`)).out).toMatch(/^Drover could not.*500$/s);
      });
    });
  });
}
