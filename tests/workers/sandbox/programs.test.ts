import { randomBytes } from 'node:crypto';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Refusal } from '../../../core/errors.ts';
import { hasDocker } from '../../support/docker.ts';
import { scratchDir } from '../../support/scratch.ts';
import { docker, KINDS, linesOf, openSandbox, run } from './harness.ts';

const listed = (name, ...command) => linesOf(docker(...command, '--quiet', `--filter=label=drover.program=${name}`));

/** It prints a file of its own through a second Node process, as launchers of agents do. */
function createProgram() {
  const folder = scratchDir();
  mkdirSync(join(folder, 'lib'), { mode: 0o700 });
  writeFileSync(join(folder, 'lib/child.cjs'), 'console.log("from the program")', { mode: 0o600 });
  writeFileSync(join(folder, 'lib/main.cjs'), 'require("child_process").fork(__dirname + "/child.cjs")');
  writeFileSync(join(folder, 'lib/start'), '#!/bin/sh\nexec "$DROVER_NODE" "$DROVER_PROGRAM/lib/main.cjs"', {
    mode: 0o700,
  });
  symlinkSync('lib/start', join(folder, 'agent'));
  const name = `test-${randomBytes(5).toString('hex')}`;
  onTestFinished(() => {
    for (const id of hasDocker ? listed(name, 'ps', '--all') : []) docker('rm', '--volumes', id);
  });
  return { name, folder: vi.fn(async () => folder) };
}

describe.each(KINDS)("an agent's program, in a $kind sandbox", ({ kind, isAvailable }) => {
  test.skipIf(!isAvailable)("runs on Drover's Node, and is absent unless asked for", async () => {
    const sandbox = await openSandbox(kind, { program: createProgram() });
    expect(await run(sandbox, 'PATH=/nowhere "$DROVER_PROGRAM/agent"')).toMatchObject({ out: 'from the program\n' });
    expect((await run(await openSandbox(kind), 'echo $DROVER_PROGRAM; ls /opt/drover/program')).out).toBe('\n');
  });
});

describe.skipIf(!hasDocker)("an agent's program on the engine", () => {
  test('is kept once when two workers copy it, is read-only, and is not asked for again', async () => {
    const program = createProgram();
    const sandboxes = await Promise.all([openSandbox('docker', { program }), openSandbox('docker', { program })]);
    for (const sandbox of sandboxes) {
      expect((await run(sandbox, 'touch "$DROVER_PROGRAM/new"')).err).toContain('Read-only file system');
      await sandbox.close();
    }
    expect([listed(program.name, 'ps', '--all').length, listed(program.name, 'volume', 'ls').length]).toEqual([1, 1]);

    program.folder.mockClear();
    expect((await run(await openSandbox('docker', { program }), 'ls "$DROVER_PROGRAM"')).out).toBe('agent\nlib\n');
    expect(program.folder).not.toHaveBeenCalled();
  });

  test('leaves nothing to be used if its copy fails', async () => {
    const program = createProgram();
    program.folder.mockResolvedValueOnce(join(scratchDir(), 'missing'));
    await expect(openSandbox('docker', { program })).rejects.toThrow(Refusal);
    expect([listed(program.name, 'ps', '--all'), listed(program.name, 'volume', 'ls')]).toEqual([[], []]);
  });
});
