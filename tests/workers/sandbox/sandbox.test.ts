import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { FileError, type Sandbox } from '../../../core/ports/sandbox.ts';
import { until } from '../../support/until.ts';
import { listen } from '../gateway/servers.ts';
import { createSandboxes, KINDS, run, sandboxRequest } from './harness.ts';

for (const { kind, isAvailable } of KINDS) {
  describe.skipIf(!isAvailable)(`a ${kind} sandbox`, () => {
    let sandbox: Sandbox;
    const sh = (command, options) => run(sandbox, command, options);
    const read = async (path) => Buffer.from(await sandbox.readFile(path, 1_000)).toString();
    const succeeds = async (script) => (await sh(script)).exitCode === 0;
    const hasEnded = (pidFile) => succeeds(`! ps -o stat= -p "$(cat ${pidFile})" | grep -qv Z`);

    beforeAll(async () => {
      const hostDir = mkdtempSync(join(tmpdir(), 'drover-'));
      const sandboxes = createSandboxes({ env: { WORKER_KEY: 'not for commands' }, hostDir });
      sandbox = await sandboxes.open(sandboxRequest(kind, { env: { GRANTED: 'by name', SHADOWED: 'outer' } }));
      return async () => {
        await sandbox.close();
        rmdirSync(hostDir);
      };
    });

    describe('commands', () => {
      test('give their status and both outputs', async () => {
        expect(await sh('pwd; echo oops >/dev/stderr; exit 3')).toMatchObject({
          exitCode: 3,
          timedOut: false,
          outOfMemory: false,
          out: `${sandbox.workspace}\n`,
          err: 'oops\n',
        });
      });

      test('get their arguments with no shell between', async () => {
        expect((await sh(['printf', '%s|', '$HOME', 'a b', '`id`', ''])).out).toBe('$HOME|a b|`id`||');
      });

      test('can merge their outputs in the order written', async () => {
        const result = await sh('for n in $(seq 100); do printf o; printf e >&2; done', { mergeOutput: true });
        expect(result).toMatchObject({ out: 'oe'.repeat(100), err: '' });
      });

      test.each([
        ['is not there', ['no-such-program'], 127, 'no-such-program: command not found\n'],
        ['is not executable', ['/etc/passwd'], 126, '/etc/passwd: permission denied\n'],
        ['has too long an argument', ['true', 'x'.repeat(3_000_000)], 126, 'true: argument list too long\n'],
        ['has a NUL', ['true', 'secret\0'], 126, 'true: a name or value is empty or holds a NUL character\n'],
        ['is killed', 'kill -TERM $$', 143, ''],
      ])('report a program that %s', async (_case, command, exitCode, err) => {
        expect(await sh(command)).toMatchObject({ exitCode, err });
      });

      test.each([
        ['printf 0123456789', 10, '0123456789', 0],
        ['printf 0123456789', 5, '01289', 5],
        ['printf 0123456789', 0, '', 10],
        ['printf start; head -c 50000000 /dev/zero; printf close', 10, 'startclose', 50_000_000],
      ])('keep both ends of `%s` within %i bytes', async (script, maxOutputBytes, out, omitted) => {
        expect(await sh(script, { maxOutputBytes })).toMatchObject({ out, stdout: { omitted } });
      });

      test('are killed with their children when time is up', async () => {
        const result = await sh('sleep 600 & echo $! >child.pid; echo started; wait', { timeoutMs: 1_500 });
        expect(result).toMatchObject({ exitCode: 137, timedOut: true, out: 'started\n' });
        await until(() => hasEnded('child.pid'));
      });

      test('can have no time limit', async () => {
        expect(await sh('sleep 0.1', { timeoutMs: Number.POSITIVE_INFINITY })).toMatchObject({ exitCode: 0 });
      });

      test('return while a background child holds their output, and it can go on writing', async () => {
        const child = 'until [ -e go ]; do sleep 0.05; done; head -c 1000000 /dev/zero && touch survived';
        expect((await sh(`(${child}) & echo parent`)).out).toBe('parent\n');
        await sh('touch go');
        await until(() => succeeds('test -e survived'));
      });

      test('run side by side', async () => {
        const numbers = Array.from({ length: 40 }, (_, index) => String(index));
        const results = await Promise.all(numbers.map((number) => sh(['printf', number])));
        expect(results.map(({ out }) => out)).toEqual(numbers);
      });

      test('see the granted environment and nothing of the worker', async () => {
        const { out } = await sh(['env'], { env: { SHADOWED: 'inner' } });
        expect(out.split('\n')).toEqual(
          expect.arrayContaining([
            'GRANTED=by name',
            'SHADOWED=inner',
            'GIT_TERMINAL_PROMPT=0',
            'NODE_USE_ENV_PROXY=1',
          ]),
        );
        expect(out).not.toContain('WORKER_KEY');
      });

      test('can commit, and write to a home and a temporary folder', async () => {
        const script = 'touch ~/a "$TMPDIR/b" && git init -q repo && cd repo && git commit -q --allow-empty -m Start';
        expect((await sh(`${script} && git log --format=%an`)).out).toBe('Drover\n');
      });
    });

    describe('standard input', () => {
      test('is empty unless given', async () => {
        expect(await sh(['cat'])).toMatchObject({ exitCode: 0, out: '' });
      });

      test('passes any bytes', async () => {
        const stdin = randomBytes(3_000_000);
        expect(stdin.equals((await sh(['cat'], { stdin, maxOutputBytes: stdin.length })).stdout.bytes)).toBe(true);
      });

      test('is drawn no faster than the command reads', async () => {
        let megabytes = 0;
        async function* stdin() {
          const chunk = Buffer.alloc(2 ** 20);
          for (; megabytes < 200; megabytes += 1) yield chunk;
        }
        const counting = sh('until [ -e read ]; do sleep 0.05; done; wc -c', { stdin: stdin() });
        await sh('sleep 0.3');
        expect(megabytes).toBeLessThan(5);
        await sh('touch read');
        expect(Number((await counting).out)).toBe(200 * 2 ** 20);
      });

      test('is let go when the command exits without reading it all', async () => {
        let isReleased = false;
        async function* stdin() {
          try {
            for (;;) yield Buffer.alloc(65_536, 'x');
          } finally {
            isReleased = true;
          }
        }
        expect((await sh(['head', '-c', '3'], { stdin: stdin() })).out).toBe('xxx');
        await until(() => isReleased);
      });

      test('that fails rejects the call, and the command never sees an end', async () => {
        const failure = new Error('the source broke');
        async function* stdin() {
          yield Buffer.from('part');
          await until(() => succeeds('test -s reader.pid'));
          throw failure;
        }
        await expect(sh('echo $$ >reader.pid; cat; touch whole', { stdin: stdin() })).rejects.toBe(failure);
        await until(() => hasEnded('reader.pid'));
        expect(await succeeds('test -e whole')).toBe(false);
      });
    });

    describe('files', () => {
      test('are written into new folders and read back by either kind of path', async () => {
        const content = randomBytes(3_000_000);
        await sandbox.writeFile('new/folder/-a b.bin', content);
        const copy = await sandbox.readFile(`${sandbox.workspace}/new/folder/-a b.bin`, content.length);
        expect(content.equals(copy)).toBe(true);
      });

      test('can be read, and fail to be written, more times than there are channels', async () => {
        await sandbox.writeFile('often', Buffer.from('again'));
        for (let count = 0; count < 300; count += 1) {
          expect(await read('often')).toBe('again');
          await expect(sandbox.writeFile('.', Buffer.from('unread'))).rejects.toThrow(FileError);
        }
      });

      test('keep their mode when replaced, and can be emptied', async () => {
        await sh('echo a much longer text >tool; chmod +x tool');
        await sandbox.writeFile('tool', Buffer.from('short'));
        expect([await read('tool'), await succeeds('test -x tool')]).toEqual(['short', true]);
        await sandbox.writeFile('tool', Buffer.alloc(0));
        expect(await read('tool')).toBe('');
      });

      test.each([
        ['read', 'missing', 'no such file or directory'],
        ['read', '.', 'it is a folder'],
        ['read', 'fifo', 'it is not a regular file'],
        ['read', '/dev/zero', 'it is not a regular file'],
        ['read', 'large', 'it has 1001 bytes, and the limit is 1000'],
        ['write', '.', 'it is a folder'],
        ['write', 'fifo', 'it is not a regular file'],
        ['write', 'large/child', 'part of its path is not a folder'],
      ])('cannot %s %s: %s', async (verb, path, problem) => {
        await sh('mkfifo fifo; head -c 1001 /dev/zero >large');
        const error = await (verb === 'read' ? read(path) : sandbox.writeFile(path, Buffer.from('x'))).catch((e) => e);
        expect(error).toBeInstanceOf(FileError);
        expect(error.message).toBe(`Cannot ${verb} ${path}: ${problem}.`);
      });
    });

    describe('the network', () => {
      async function startServer(handler) {
        const { port, sockets } = await listen(createServer(handler));
        const host = `127.0.0.1:${port}`;
        onTestFinished(() => sandbox.takeNetworkUse());
        return { host, sockets, allow: () => sandbox.setNetwork({ hosts: [host], publicHosts: [] }) };
      }
      // Loopback is exempt from the proxy, so the exemption is lifted to reach the test's server.
      const THROUGH_PROXY = { env: { NO_PROXY: '', no_proxy: '' } };

      test('refuses a host until it is allowed', async () => {
        const { host, sockets, allow } = await startServer((_, response) => response.end('hello'));
        expect((await sh(`curl -s http://${host}/`, THROUGH_PROXY)).out).toContain('permissions.network');
        expect((await sh(`curl -sS --proxytunnel http://${host}/`, THROUGH_PROXY)).err).toContain('403');
        expect(sockets).toEqual([]);
        allow();
        expect((await sh(`curl -s http://${host}/`, THROUGH_PROXY)).out).toBe('hello');
        expect(sandbox.takeNetworkUse()).toEqual({ reached: [host], refused: [host] });
      });

      test.each(['', '--proxytunnel'])('carries large bodies both ways with curl %s', async (option) => {
        const { host, allow } = await startServer(async (request, response) => response.end(await buffer(request)));
        allow();
        const upload = `curl -sS ${option} --data-binary @body http://${host}/`;
        const result = await sh(`head -c 20000000 /dev/urandom >body; ${upload} | cmp - body`, THROUGH_PROXY);
        expect(result).toMatchObject({ exitCode: 0, err: '' });
      });

      test('leaves nothing open after hundreds of abandoned downloads', async () => {
        const { host, sockets, allow } = await startServer((_, response) => {
          response.writeHead(200, { 'content-length': 1e9 }).write(Buffer.alloc(200_000));
        });
        allow();
        await sh(`curl -s --parallel --parallel-immediate --max-filesize 1 "http://${host}/[1-300]"`, THROUGH_PROXY);
        expect(sockets).toHaveLength(300);
        await until(() => sockets.every((socket) => socket.closed));
      });

      test.each(['', '--proxytunnel'])('refuses more times than there are channels with curl %s', async (option) => {
        const { host } = await startServer(() => {});
        sandbox.setNetwork({ hosts: [], publicHosts: [] });
        const statuses = `curl -s ${option} -o /dev/null -w '%{http_code} %{http_connect}\\n' "http://${host}/[1-300]"`;
        expect((await sh(statuses, THROUGH_PROXY)).out.match(/403/g)).toHaveLength(300);
      });

      test('cuts open connections when the policy changes', async () => {
        const { host, sockets, allow } = await startServer(() => {});
        allow();
        const download = sh(`curl -s --proxytunnel http://${host}/`, THROUGH_PROXY);
        await until(() => sockets[0]?.bytesRead);
        sandbox.setNetwork({ hosts: [], publicHosts: [] });
        expect(await download).toMatchObject({ exitCode: 52, timedOut: false });
      });
    });
  });
}
