import { randomBytes } from 'node:crypto';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findDockerEngine } from '../../../support/docker-engine.ts';
import { dockerLeftovers } from '../../../workers/sandbox/docker-leftovers.ts';
import { hasDocker } from '../../support/docker.ts';
import { createSandboxes, docker, openSandbox, removeImagesLabelled, run } from './harness.ts';

const BASE = process.env.DROVER_BASE_IMAGE || 'node:24-bookworm';
const LONG_AGO = 0;
const lines = (text) => text.split('\n').filter(Boolean);

/**
 * The engine is shared, and these tests collect things that are seconds old. So all that they make carries a label of
 * its own, and the collector's listings are narrowed to that label.
 */
async function ownCorner() {
  await (await openSandbox('docker')).close();
  const label = `drover-test-${randomBytes(5).toString('hex')}`;
  const engine = await findDockerEngine(process.env);
  const narrowed = Object.create(engine);
  for (const list of ['listContainers', 'listImages', 'listVolumes']) {
    narrowed[list] = ({ filters, ...options }) =>
      engine[list]({ ...options, filters: { ...filters, label: [label, ...(filters.label ?? [])] } });
  }
  const list = (...command) => lines(docker(...command, '--all', '--quiet', '--no-trunc', `--filter=label=${label}`));
  onTestFinished(async () => {
    for (const id of list('ps')) docker('rm', '--force', '--volumes', id);
    await removeImagesLabelled(label);
  });
  return {
    label,
    create: (...args) => docker('create', '--network=none', `--label=${label}`, ...args),
    containers: () => list('ps').sort(),
    images: () => [...new Set(list('images'))].sort(),
    async collect(cutoffs) {
      for await (const { remove } of dockerLeftovers(narrowed, cutoffs)) await remove();
    },
  };
}

describe.skipIf(!hasDocker)('collecting on the engine', () => {
  test("removes a run's old container that never started, with its anonymous volume, and no other", async () => {
    const { create, containers, collect } = await ownCorner();
    const unstarted = create('--label=drover.run=a', '--volume=/cache', BASE, 'true');
    const running = docker('start', create('--label=drover.run=b', BASE, 'sleep', '600'));
    const strangers = create(BASE, 'true');
    const volume = docker('inspect', '--format={{(index .Mounts 0).Name}}', unstarted);

    await collect({ abandoned: LONG_AGO, expired: Number.POSITIVE_INFINITY });
    expect(containers()).toHaveLength(3);
    expect(docker('volume', 'ls')).toContain(volume);

    await collect({ abandoned: Number.POSITIVE_INFINITY, expired: LONG_AGO });
    expect(containers()).toEqual([running, strangers].sort());
    expect(docker('volume', 'ls')).not.toContain(volume);
  });

  test("removes an old sandbox image and all its build's steps once it is idle, but not what it came from", async () => {
    const { create, containers, images, collect, label } = await ownCorner();
    // With no name, it is what the engine would prune along with its children.
    const source = docker('commit', create(BASE, 'true'));
    const strangers = docker('commit', create(BASE, 'false'));
    docker('rm', ...containers());
    const sandbox = await openSandbox('docker', {}, createSandboxes({ env: { DROVER_BASE_IMAGE: source } }));
    const everything = { abandoned: Number.POSITIVE_INFINITY, expired: Number.POSITIVE_INFINITY };
    const built = images();

    await collect({ ...everything, expired: LONG_AGO });
    expect(images()).toEqual(built);

    await collect(everything);
    expect((await run(sandbox, 'echo alive')).out).toBe('alive\n');
    expect(docker('images', 'drover-sandbox', `--filter=label=${label}`, '--quiet')).not.toBe('');

    await sandbox.close();
    await collect(everything);
    expect(images()).toEqual([source, strangers].sort());
  });
});
