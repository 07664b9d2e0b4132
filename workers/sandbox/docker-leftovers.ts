import type Docker from 'dockerode';
import type { Cutoffs, Leftover } from '../../core/ports/leftover.ts';
import { askEngine, engineStatus } from '../../support/docker-engine.ts';
import { BUILD_LABEL, REPOSITORY } from './docker-builds.ts';
import { RUN_LABEL } from './docker-containers.ts';
import { environmentImages } from './docker-environments.ts';
import { HOLDER_PREFIX, PROGRAM_LABEL } from './docker-programs.ts';

/** Nothing is removed by force, so the engine itself protects what any process is using. */
export async function* dockerLeftovers(docker: Docker, { abandoned, expired }: Cutoffs): AsyncGenerator<Leftover> {
  yield* unstartedOrDead(docker, abandoned);
  yield* programs(docker, { abandoned, expired });
  yield* environments(docker, { abandoned, expired });
  yield* buildLayers(docker, `${BUILD_LABEL}=environment`, abandoned);
  yield* sandboxImages(docker, expired);
  yield* buildLayers(docker, BUILD_LABEL, expired);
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

/** Each new commit can add one, so all but the newest go as soon as the runs that began on them have had time to check. */
async function* environments(docker: Docker, { abandoned, expired }: Cutoffs): AsyncGenerator<Leftover> {
  const superseded = new Set<string>();
  for (const { tag, key, madeAt, environment } of await environmentImages(docker)) {
    const hasFiles = environment.snapshot !== null;
    if (superseded.has(key) || madeAt < (hasFiles ? expired : abandoned)) yield image(docker, tag);
    if (hasFiles && madeAt < abandoned) superseded.add(key);
  }
}

async function* sandboxImages(docker: Docker, before: number): AsyncGenerator<Leftover> {
  const images = await askEngine(docker.listImages({ filters: { reference: [REPOSITORY] } }));
  for (const { RepoTags, Labels } of madeBefore(before, images)) {
    for (const tag of RepoTags ?? []) if (tag.startsWith(`${REPOSITORY}:`)) yield image(docker, tag, Labels);
  }
}

/** Each step of a build is a nameless image, which is listed only once the one made from it has gone. */
async function* buildLayers(docker: Docker, label: string, before: number): AsyncGenerator<Leftover> {
  const filters = { label: [label], dangling: ['true'] };
  const tried = new Set<string>();
  for (;;) {
    const layers = madeBefore(before, await askEngine(docker.listImages({ filters })));
    const untried = layers.filter(({ Id }) => !tried.has(Id));
    if (untried.length === 0) return;
    for (const { Id, Labels } of untried) {
      tried.add(Id);
      yield image(docker, Id, Labels);
    }
  }
}

function container(docker: Docker, id: string): Leftover {
  return { name: `the container ${id}`, remove: () => unlessInUse(docker.getContainer(id).remove({ v: true })) };
}

function image(docker: Docker, name: string, labels?: Record<string, string>): Leftover {
  // The engine would go on to remove nameless parents, and the image that a build began from is not Drover's. But the
  // steps of a repository's Dockerfile have no label, so that is the only way for them to go.
  const noprune = labels?.[BUILD_LABEL] !== 'source';
  return { name: `the image ${name}`, remove: () => unlessInUse(docker.getImage(name).remove({ noprune })) };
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
