import { randomBytes } from 'node:crypto';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findDockerEngine } from '../../../support/docker-engine.ts';
import { environmentImages, saveEnvironment } from '../../../workers/sandbox/docker-environments.ts';
import { dockerLeftovers } from '../../../workers/sandbox/docker-leftovers.ts';
import { hasDocker } from '../../support/docker.ts';
import { createSandboxes, docker, linesOf, openSandbox, removeImagesLabelled, run } from './harness.ts';
import { BASE } from './images.ts';

const LONG_AGO = 0;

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
  const list = (...command) => linesOf(docker(...command, '--all', '--quiet', '--no-trunc', `--filter=label=${label}`));
  onTestFinished(async () => {
    for (const id of list('ps')) docker('rm', '--force', '--volumes', id);
    await removeImagesLabelled(label);
  });
  return {
    label,
    engine,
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

  test('removes an environment an hour after the next, and the newest once it has expired', async () => {
    const { create, containers, images, collect, engine, label: key } = await ownCorner();
    const container = engine.getContainer(docker('start', create(BASE, 'sleep', '600')));
    const save = (inputs, depth) =>
      saveEnvironment(engine, container, key, { commit: '', inputs, hosts: [], strays: [], depth });
    const kept = async () => (await environmentImages(engine, key)).map(({ environment }) => environment.inputs);
    await save('old', 1);
    await save('new', 2);
    docker('rm', '--force', ...containers());

    await collect({ abandoned: LONG_AGO, expired: LONG_AGO });
    expect(await kept()).toEqual(['new', 'old']);
    await collect({ abandoned: Number.POSITIVE_INFINITY, expired: LONG_AGO });
    expect(await kept()).toEqual(['new']);
    await collect({ abandoned: Number.POSITIVE_INFINITY, expired: Number.POSITIVE_INFINITY });
    expect(images()).toEqual([]);
  });

  test("removes a program's copy that was cut short, a whole one once it has expired, and their volumes", async () => {
    const { create, containers, collect, label } = await ownCorner();
    const volume = `--mount=type=volume,target=/program,volume-label=drover.program=a,volume-label=${label}=1`;
    const holder = (...args) => create('--label=drover.program=a', volume, ...args, BASE, 'true');
    const volumes = () => linesOf(docker('volume', 'ls', '--quiet', `--filter=label=${label}`));
    const whole = holder(`--name=drover-program-${label}`);
    holder();
    docker('rm', holder());
    expect(volumes()).toHaveLength(3);

    await collect({ abandoned: Number.POSITIVE_INFINITY, expired: LONG_AGO });
    expect([containers(), volumes().length]).toEqual([[whole], 1]);
    await collect({ abandoned: LONG_AGO, expired: Number.POSITIVE_INFINITY });
    expect([containers(), volumes()]).toEqual([[], []]);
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
