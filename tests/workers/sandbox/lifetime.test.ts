import { spawn, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { SandboxLost } from '../../../core/ports/sandbox.ts';
import { scratchDir } from '../../support/scratch.ts';
import { until } from '../../support/until.ts';
import { containerOf, createSandboxes, KINDS, openSandbox, run, sandboxRequest } from './harness.ts';

/** Prints the ids of the supervisor, a background child and, where there is `setsid`, a daemon. */
const START_PROCESSES = `
  sleep 600 & child=$!
  if command -v setsid >/dev/null; then setsid sleep 600 & fi
  echo $PPID $child $!`;

function isRunning(pid) {
  return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout);
}

for (const { kind, isAvailable } of KINDS) {
  describe.skipIf(!isAvailable)(`the life of a ${kind} sandbox`, () => {
    function remains({ runId, hostDir, pids }) {
      if (kind === 'docker') return [containerOf(runId)].filter(Boolean);
      return [...readdirSync(hostDir), ...pids.trim().split(' ').filter(isRunning)];
    }

    async function openBusySandbox(overrides) {
      const hostDir = scratchDir();
      const request = sandboxRequest(kind, overrides);
      const sandbox = await openSandbox(kind, request, createSandboxes({ hostDir }));
      const traces = { runId: request.runId, hostDir, pids: (await run(sandbox, START_PROCESSES)).out };
      expect(remains(traces)).not.toEqual([]);
      return { sandbox, traces };
    }

    test('starts empty, and closing ends its calls and leaves nothing', async () => {
      const { sandbox, traces } = await openBusySandbox();
      expect(await run(sandbox, 'ls -A; mkdir -p locked/in; chmod -R a-w locked')).toMatchObject({ out: '', err: '' });
      const inFlight = run(sandbox, 'sleep 600').catch((error) => error);
      await Promise.all([sandbox.close(), sandbox.close()]);
      expect(remains(traces)).toEqual([]);
      expect(await inFlight).toBeInstanceOf(SandboxLost);
      await expect(sandbox.readFile('any', 1)).rejects.toThrow('has been closed');
    });

    test('aborting closes it, and calls reject with the reason', async () => {
      const controller = new AbortController();
      const { sandbox, traces } = await openBusySandbox({ signal: controller.signal });
      const inFlight = run(sandbox, 'sleep 600');
      controller.abort(new Error('stopped by a person'));
      await expect(inFlight).rejects.toBe(controller.signal.reason);
      await expect(sandbox.writeFile('any', Buffer.alloc(0))).rejects.toBe(controller.signal.reason);
      await until(() => remains(traces).length === 0);
    });

    test('aborting while it opens leaves nothing', async () => {
      const controller = new AbortController();
      const hostDir = scratchDir();
      const request = sandboxRequest(kind, { signal: controller.signal });
      const opening = createSandboxes({ hostDir }).open(request);
      controller.abort(new Error('stopped by a person'));
      await expect(opening).rejects.toBe(controller.signal.reason);
      expect(remains({ runId: request.runId, hostDir, pids: '' })).toEqual([]);
    });

    test('is lost when its supervisor is stopped', async () => {
      const { sandbox, traces } = await openBusySandbox();
      await expect(run(sandbox, 'kill $PPID; sleep 600')).rejects.toThrow(SandboxLost);
      await expect(run(sandbox, 'true')).rejects.toThrow(SandboxLost);
      await until(() => remains(traces).length === 0);
    });

    // A frozen worker is noticed by heartbeats alone, which takes ten seconds, so that case runs in one kind.
    test.each(kind === 'host' ? ['SIGKILL', 'SIGSTOP'] : ['SIGKILL'])(
      '%s to its worker leaves nothing',
      async (signal) => {
        const request = sandboxRequest(kind);
        const traces = { runId: request.runId, hostDir: scratchDir(), pids: '' };
        const program = fileURLToPath(new URL('worker-process.ts', import.meta.url));
        const task = JSON.stringify({ request, hostDir: traces.hostDir, script: START_PROCESSES });
        const worker = spawn(process.execPath, ['--import', 'tsx', program, task], {
          stdio: ['ignore', 'pipe', 'inherit'],
        });
        onTestFinished(() => worker.kill('SIGKILL'));
        traces.pids = String(await until(() => worker.stdout.read()));
        expect(remains(traces)).not.toEqual([]);

        worker.kill(signal);
        await until(() => remains(traces).length === 0);
      },
    );
  });
}
