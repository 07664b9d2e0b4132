import type { Readable } from 'node:stream';
import type Docker from 'dockerode';
import { messageOf, Outage, Refusal } from '../../core/errors.ts';
import { askEngine, followEngineJob, hasImage } from '../../support/docker-engine.ts';
import { printable } from '../../support/terminal.ts';
import { archiveFiles, upload } from './archives.ts';
import type { OnProgress } from './shared-work.ts';

export const REPOSITORY = 'drover-sandbox';
/** On each image that Drover makes. Its value says what the image is for. */
export const BUILD_LABEL = 'drover.build';

const MAX_OUTPUT_CHARACTERS = 4_000;

export interface Build {
  /** Named for all that goes into it. */
  tag: string;
  context(): Promise<Readable>;
  options: Docker.ImageBuildOptions;
  /** For people: "the sandbox image from NAME". */
  what: string;
  fix: string;
}

/** Builds an image unless its tag is there. Throws a `Refusal` with the end of the output if that fails. */
export async function ensureBuilt(docker: Docker, build: Build, onProgress: OnProgress): Promise<void> {
  if (await hasImage(docker, build.tag)) return;
  onProgress(`Building ${build.what}.`);
  const id = await runBuild(docker, build, onProgress);
  // If another worker was quicker, its image stands, so that the two can share what is cached on top of it.
  if (!(await hasImage(docker, build.tag))) await tagImage(docker, id, build.tag);
}

async function runBuild(docker: Docker, { context, options, what, fix }: Build, onProgress: OnProgress) {
  let output = '';
  let id: string | undefined;
  try {
    await upload(await context(), (archive) =>
      followEngineJob(docker.buildImage(archive, { ...options, forcerm: true }), ({ stream = '', aux }) => {
        id = aux?.ID ?? id;
        output = (output + stream).slice(-MAX_OUTPUT_CHARACTERS);
        const [, step, steps] = /^Step (\d+)\/(\d+)/.exec(stream) ?? [];
        if (step !== undefined) onProgress(`Building the image: step ${step} of ${steps}`);
      }),
    );
    if (id === undefined) throw new Error('The engine made no image.');
    return id;
  } catch (cause) {
    if (cause instanceof Outage || cause instanceof Refusal) throw cause;
    throw new Refusal(`Drover could not build ${what}.`, fix, { output: printable(output + messageOf(cause)), cause });
  }
}

export async function tagImage(docker: Docker, id: string, name: string): Promise<void> {
  const [repo = name, tag] = name.split(':');
  await askEngine(docker.getImage(id).tag({ repo, tag }));
}

/** An image with no files. `labels` are written as in a Dockerfile. */
export async function createEmptyImage(docker: Docker, name: string, labels: string): Promise<void> {
  await followEngineJob(
    docker.importImage(await archiveFiles({}), { repo: name, changes: `LABEL ${labels}` }),
    () => {},
  );
}
