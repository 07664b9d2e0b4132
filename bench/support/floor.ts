/** The work that no control plane can avoid, with nothing around it: two containers, a commit, a check and a push. */

import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { findDockerEngine } from '../../support/docker-engine.ts';
import { git } from '../../tests/support/repository.ts';
import { scratchDir } from '../../tests/support/scratch.ts';
import { CHECK } from './stage.ts';

const BASE_IMAGE = process.env.DROVER_BASE_IMAGE ?? 'node:24-bookworm';

export async function openFloor({ repository, github }) {
  const docker = await findDockerEngine(process.env);
  const mirror = scratchDir();
  git(mirror, 'clone', '--bare', repository.path, '.');
  git(mirror, 'bundle', 'create', 'main.bundle', 'main');
  const remote = github.cloneUrl.replace('//', `//x-access-token:${github.token}@`);

  async function run(image, script, { input = '', keep = false, onOutput = () => {} } = {}) {
    const container = await docker.createContainer({
      Image: image,
      Cmd: ['sh', '-ec', script],
      OpenStdin: true,
      StdinOnce: true,
      HostConfig: { NetworkMode: 'none', AutoRemove: !keep, LogConfig: { Type: 'none' } },
    });
    const stream = await container.attach({ stream: true, hijack: true, stdin: true, stdout: true, stderr: true });
    const stdout = new PassThrough().once('data', onOutput);
    const output = buffer(stdout.pipe(new PassThrough()));
    docker.modem.demuxStream(stream, stdout, process.stderr);
    stream.on('end', () => stdout.end());
    const exit = container.wait({ condition: 'next-exit' });
    await container.start();
    stream.end(input);
    if ((await exit).StatusCode !== 0) throw new Error(`The floor's script failed: ${script}`);
    return { container, output: await output };
  }

  async function layer(from, script, input?) {
    const { container } = await run(from, script, { input, keep: true });
    const { Id } = await container.commit();
    await container.remove();
    return Id;
  }
  const cloning = 'cat >/tmp/bundle; git clone -q -b main /tmp/bundle /workspace; rm /tmp/bundle';
  const cloned = await layer(BASE_IMAGE, cloning, readFileSync(join(mirror, 'main.bundle')));
  // Without this, git would read every file again in each container.
  const image = await layer(cloned, 'git -C /workspace update-index --refresh');
  onTestFinished(() => docker.getImage(image).remove({ force: true }));

  function onHost(args, input = '') {
    const running = promisify(execFile)('git', args, { cwd: mirror });
    running.child.stdin.end(input);
    return running;
  }

  return {
    /** Resolves once a container is on a branch of its own, where an agent could begin. */
    reachAgent: () =>
      new Promise((onOutput, reject) => {
        run(image, 'cd /workspace; git checkout -qB work; echo ready', { onOutput }).catch(reject);
      }),

    async deliver(branch, command) {
      const commit = 'git add -A; git -c user.name=Floor -c user.email=floor@example.com commit -qm Change';
      const pack = 'git rev-parse HEAD; printf "HEAD\\n^main\\n" | git pack-objects --revs --stdout -q';
      const { output } = await run(image, `cd /workspace; git checkout -qB work; ${command}; ${commit}; ${pack}`);
      const [sha, input] = [output.toString('utf8', 0, 40), output.subarray(41)];
      await run(image, `cd /workspace; git unpack-objects -q; git checkout -q ${sha}; ${CHECK}`, { input });
      await onHost(['unpack-objects', '-q'], input);
      await onHost(['push', '-q', remote, `${sha}:refs/heads/${branch}`]);
    },
  };
}
