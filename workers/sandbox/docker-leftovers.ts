import type Docker from 'dockerode';
import type { Cutoffs, Leftover } from '../../core/ports/leftover.ts';
import { askEngine, engineStatus } from '../../support/docker-engine.ts';
import { BUILD_LABEL, REPOSITORY } from './docker-images.ts';
import { HOLDER_PREFIX, PROGRAM_LABEL } from './docker-programs.ts';

export const RUN_LABEL = 'drover.run';

/** Nothing is removed by force, so the engine itself protects what any process is using. */
export async function* dockerLeftovers(docker: Docker, { abandoned, expired }: Cutoffs): AsyncGenerator<Leftover> {
  yield* unstartedOrDead(docker, abandoned);
  yield* programs(docker, { abandoned, expired });
  yield* sandboxImages(docker, expired);
  yield* buildLayers(docker, expired);
}

/** The engine removes a container when it exits, which leaves those that never started and those that it failed on. */
async function* unstartedOrDead(docker: Docker, before: number): AsyncGenerator<Leftover> {
  const filters = { label: [RUN_LABEL], status: ['created', 'dead'] };
  for (const { Id } of madeBefore(before, await askEngine(docker.listContainers({ all: true, filters })))) {
    yield container(docker, Id);
  }
}

/** A copy that was cut short never got its name. A volume outlives its holder while a sandbox has it. */
async function* programs(docker: Docker, { abandoned, expired }: Cutoffs): AsyncGenerator<Leftover> {
  const label = [PROGRAM_LABEL];
  for (const { Id, Names, Created } of await askEngine(docker.listContainers({ all: true, filters: { label } }))) {
    const isWhole = Names.some((name) => name.startsWith(`/${HOLDER_PREFIX}`));
    if (Created * 1000 < (isWhole ? expired : abandoned)) yield container(docker, Id);
  }
  const { Volumes } = await askEngine(docker.listVolumes({ filters: { label, dangling: ['true'] } }));
  for (const { Name } of Volumes ?? []) {
    yield { name: `the volume ${Name}`, remove: () => unlessInUse(docker.getVolume(Name).remove()) };
  }
}

async function* sandboxImages(docker: Docker, before: number): AsyncGenerator<Leftover> {
  const images = await askEngine(docker.listImages({ filters: { reference: [REPOSITORY] } }));
  const tags = madeBefore(before, images).flatMap(({ RepoTags }) => RepoTags ?? []);
  for (const tag of tags.filter((each) => each.startsWith(`${REPOSITORY}:`))) yield image(docker, tag);
}

/** Each step of a build is a nameless image, which is listed only once the one made from it has gone. */
async function* buildLayers(docker: Docker, before: number): AsyncGenerator<Leftover> {
  const filters = { label: [BUILD_LABEL], dangling: ['true'] };
  const tried = new Set<string>();
  for (;;) {
    const layers = madeBefore(before, await askEngine(docker.listImages({ filters })));
    const untried = layers.filter(({ Id }) => !tried.has(Id));
    if (untried.length === 0) return;
    for (const { Id } of untried) {
      tried.add(Id);
      yield image(docker, Id);
    }
  }
}

function container(docker: Docker, id: string): Leftover {
  return { name: `the container ${id}`, remove: () => unlessInUse(docker.getContainer(id).remove({ v: true })) };
}

function image(docker: Docker, name: string): Leftover {
  // The engine would go on to remove nameless parents, and the image that a build began from is not Drover's.
  return { name: `the image ${name}`, remove: () => unlessInUse(docker.getImage(name).remove({ noprune: true })) };
}

function madeBefore<Thing extends { Created: number }>(time: number, things: Thing[]): Thing[] {
  return things.filter(({ Created }) => Created * 1000 < time);
}

async function unlessInUse(removal: Promise<unknown>): Promise<boolean> {
  try {
    await askEngine(removal);
    return true;
  } catch (error) {
    if (engineStatus(error) === 409 || engineStatus(error) === 404) return false;
    throw error;
  }
}
