import { describe, expect, it, vi } from 'vitest';
import { until } from '../../../support/until.ts';
import { openWorkbench, problem, success } from './workbench.ts';

const counting = (to) => `n=0; while [ $n -lt ${to} ]; do n=$((n+1)); echo "line $n"; done`;
const UNTIL_TOLD = 'until [ -e go ]; do sleep 0.02; done';

describe('bash', () => {
  it('gives both outputs in order and the exit status, in one call to the sandbox', async () => {
    const { use, session } = await openWorkbench();
    const calls = ['exec', 'spawn', 'readFile', 'writeFile'].map((method) => vi.spyOn(session.sandbox, method));
    expect(await use('bash', { command: 'echo a; echo b >&2; echo c; exit 3' })).toEqual(
      problem(/^a\nb\nc\n\[Exit status 3\.\]$/),
    );
    expect(calls.flatMap(({ mock }) => mock.calls)).toHaveLength(1);
    expect(await use('bash', { command: 'read line || true' })).toEqual(success('[No output.]'));
  });

  it('cuts a long output, and keeps all of it where git does not see it', async () => {
    const { use, shell } = await openWorkbench();
    const { output } = await use('bash', { command: `${counting(20_000)}; exit 1` });
    expect(output).toMatch(/\nline 1\n.*left out.*\nline 20000\n\[Exit status 1\.\]$/s);
    expect(output.length).toBeLessThan(31_000);
    const [, path] = /The rest is in (\S+):/.exec(output);
    expect(await use('search', { path, pattern: ' 10000$' })).toEqual(success(`${path}:10000:line 10000`));
    expect(await shell('git status --porcelain')).toBe('');
  });

  it('keeps a bounded amount of the latest long outputs', async () => {
    const { use, get } = await openWorkbench();
    const keep = async (command) => /The rest is in (\S+):/.exec((await use('bash', { command })).output)[1];
    const huge = await keep('printf %05000000d 1');
    expect(get(huge).length).toBeLessThan(2_200_000);
    for (let index = 0; index < 20; index += 1) await keep(`printf %040000d ${index}`);
    expect(get(huge)).toMatch(/no longer kept/);
  });

  it("stops a command at its own time limit or at the run's, whichever comes first", async () => {
    const { use } = await openWorkbench({ msLeft: () => 300 });
    expect(await use('bash', { command: 'sleep 600', timeout_s: 0.1 })).toEqual(problem(/of 0\.1 s.*`background`/s));
    expect(await use('bash', { command: 'sleep 600', timeout_s: 1e12 })).toEqual(problem(/time limit of 0\.3 s/));
  });
});

describe('a background process', () => {
  it('runs on between calls, and each look gives what is new', async () => {
    const { use, put, get, session } = await openWorkbench();
    const command = `echo first >&2; ${UNTIL_TOLD}; printf %03000000d 0; echo; echo last; : >done; exit 4`;
    const { output } = await use('bash', { command, background: true });
    expect(output).toMatch(/\[Process 1 is running\.\]$/);
    await until(async () => output.includes('first') || (await use('process', { id: 1 })).output.includes('first'));
    expect(await use('process', { id: 1, wait_s: 0.05 })).toEqual(success('[No new output.]\n[Process 1 is running.]'));
    expect(session.entries.at(-1).data.process).toEqual({ id: 1, isRunning: true });
    put({ go: '' });
    await until(() => get('done') === '');
    expect(await use('process', { id: 1, wait_s: 1e12 })).toEqual(
      problem(/is cut.*characters left out.*\nlast\n\[Process 1 has ended with exit status 4\.\]$/s),
    );
  });

  it('is stopped with its children, or at its time limit', async () => {
    const { use, get, shell } = await openWorkbench();
    await use('bash', { command: 'sleep 600 & echo $! >child; wait', background: true });
    const child = (await until(() => get('child'))).trim();
    expect(await use('process', { id: 1, stop: true })).toEqual(success(/Process 1 has ended/));
    await until(async () => (await shell(`kill -0 ${child} 2>/dev/null || echo gone`)) === 'gone');
    await use('bash', { command: 'sleep 600', background: true, timeout_s: 0.05 });
    expect(await use('process', { id: 3, wait_s: 60 })).toEqual(problem(/Process 3 has ended/));
    expect(await use('process', { id: 9 })).toEqual(problem(/no process 9\. Running now: none/));
  });

  it('is known to have ended with its sandbox, and its id is not used again', async () => {
    const { use, replaceSandbox } = await openWorkbench({ msLeft: () => 1 });
    await use('bash', { command: 'sleep 600', background: true });
    await replaceSandbox();
    await use('bash', { command: 'sleep 600', background: true });
    expect(await use('process', { id: 1 })).toEqual(
      problem(/^Process 1 ended with an earlier sandbox\. Running now: 3/),
    );
  });

  it('is one of at most eight', async () => {
    const { use } = await openWorkbench({ msLeft: () => 1 });
    for (let index = 0; index < 8; index += 1) await use('bash', { command: 'sleep 600', background: true });
    expect(await use('bash', { command: 'true', background: true })).toEqual(problem(/Too many.*Stop one/));
  });
});
