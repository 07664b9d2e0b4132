import { describe, expect, it, onTestFinished } from 'vitest';
import { hasDocker } from '../../support/docker.ts';
import { createRepository } from '../../support/repository.ts';
import { until } from '../../support/until.ts';
import { docker, linesOf, openSandbox, run } from '../../workers/sandbox/harness.ts';
import { BASE } from '../../workers/sandbox/images.ts';
import { bash, finish, held, newsIn, write } from '../support/model.ts';
import { createWorld, startWorld } from '../support/world.ts';
import { containersOf, removeContainer } from './containers.ts';

const settings = { sandbox: { kind: 'docker' } };

const runOf = async (world, issue) => (await world.reaches(issue, 'running')).runs[0].id;

describe.skipIf(!hasDocker)('containers in a crash', () => {
  it("orphans: a killed worker's containers go, services and unstarted ones too, and others stay", async () => {
    const lastStep = held(finish());
    const redis = { image: BASE, command: ['redis-server'], health: 'redis-cli ping' };
    const world = await createWorld({
      settings: { sandbox: { kind: 'docker', services: { redis } } },
      script: [bash('echo Hello > greeting.txt; sleep 600 &'), lastStep],
    });
    const [worker, bystander] = await Promise.all([
      world.start({ role: 'worker' }),
      openSandbox('docker'),
      world.start({ role: 'control' }),
    ]);
    const issue = await world.ready();
    await lastStep.reached;
    const runId = await runOf(world, issue);
    const [service, container] = await containersOf([runId]);
    expect(docker('top', service.id)).toContain('redis-server');
    expect(docker('top', container.id)).toContain('sleep 600');
    const image = docker('inspect', '--format', '{{.Image}}', container.id);

    await worker.stop('SIGKILL');
    await until(async () => (await containersOf([runId])).length === 0);

    // This is what a worker leaves if it dies between creating a container and starting it.
    const unstarted = docker('create', '--label', `drover.run=${runId}`, image, 'true');
    onTestFinished(async () => void (await removeContainer({ id: unstarted })));
    lastStep.release();
    await world.start({ role: 'worker' });
    await world.reaches(issue, 'review', 1);
    expect(await containersOf([runId])).toEqual([]);
    expect(await run(bystander, 'echo alive')).toMatchObject({ out: 'alive\n' });
  });

  it('vanished: a container that is removed after 30 edits costs none of them', async () => {
    const numbers = Array.from({ length: 30 }, (_, index) => index + 1);
    const edit = (n) => (n % 2 === 0 ? write(`notes/${n}.txt`, `${n}\n`) : bash(`echo ${n} >> odd.txt`));
    const look = held(bash('cat odd.txt notes/* | sort -n | xargs'));
    const world = await startWorld({ settings, script: [...numbers.map(edit), look, finish()] });
    const issue = await world.ready();
    await look.reached;
    const [container] = await containersOf([await runOf(world, issue)]);
    expect(await removeContainer(container)).toBe(true);
    look.release();

    const { branch } = await world.reaches(issue, 'review', 1);
    await world.inColumn(issue, 'In Review');
    const { requests } = world.model;
    expect(requests).toHaveLength(32);
    expect(newsIn(requests.at(-1))).toContain(numbers.join(' '));
    expect(newsIn(requests.at(-1))).toContain('You are in a new sandbox.');
    expect(world.repository.files(branch)).toHaveLength(17);
    expect(world.repository.read(branch, 'odd.txt')).toBe(numbers.filter((n) => n % 2 === 1).join('\n'));
    expect(await world.notices(issue)).toEqual([expect.stringContaining('Ready for review')]);
  });

  it('half-built: after a kill in the middle of setup, the agent and the checks get a whole environment', async () => {
    const world = await createWorld({
      settings,
      repository: createRepository({ 'packages.txt': 'none\n', stall: '' }),
      repo: {
        setup: 'echo begun >> ~/installed; [ ! -e stall ] || sleep 600; echo ended >> ~/installed',
        setup_inputs: ['packages.txt'],
        checks: ['[ "$(xargs < ~/installed)" = "begun ended" ]'],
      },
      script: [bash('xargs < ~/installed | tee seen.txt'), finish()],
    });
    const [worker] = await Promise.all([world.start({ role: 'worker' }), world.start({ role: 'control' })]);
    const issue = await world.ready();
    const runId = await runOf(world, issue);
    await until(async () => docker('top', (await containersOf([runId]))[0].id).match(/\d\s+sleep 600$/m));

    // Setup can now finish, though its command and its inputs are the same.
    world.repository.commit('main', { stall: null });
    await worker.stop('SIGKILL');
    expect(world.model.requests).toEqual([]);
    await world.start({ role: 'worker' });

    const { branch, verification } = await world.reaches(issue, 'review', 1);
    expect(world.repository.read(branch, 'seen.txt')).toBe('begun ended');
    expect(verification).toBe('passed');
    expect(await containersOf([runId])).toEqual([]);
    // An image takes the labels of the container that it was made from.
    const cached = linesOf(docker('images', '--quiet', `--filter=label=drover.run=${runId}`));
    expect(cached).toHaveLength(1);
    expect(
      docker('run', '--rm', '--network=none', '--entrypoint=xargs', cached[0], '-a', '/home/drover/installed'),
    ).toBe('begun ended');
  });
});
