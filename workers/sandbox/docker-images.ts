import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type Docker from 'dockerode';
import { messageOf, Outage, Refusal } from '../../core/errors.ts';
import { askEngine, ensureImage, followEngineJob, hasImage } from '../../support/docker-engine.ts';
import { packageFile } from '../../support/package-files.ts';
import { archiveFiles } from './archives.ts';
import { type OnProgress, SharedWork } from './shared-work.ts';
import { supervisorBundle } from './supervisor-bundle.ts';

export const REPOSITORY = 'drover-sandbox';
/** sandbox-images/Dockerfile puts this on every step. */
export const BUILD_LABEL = 'drover.build';

const MAX_OUTPUT_CHARACTERS = 4_000;

export interface SandboxImage {
  tag: string;
  /** The source image's own `ENV`. */
  env: Record<string, string>;
}

interface Recipe {
  tag: string;
  files: Record<string, Buffer>;
  args: Record<string, string>;
}

/** Images with the supervisor layered on, each built on first use and named for all that went into it. */
export class DockerImages {
  readonly #docker: Docker;
  readonly #base: string;
  readonly #builds = new SharedWork<SandboxImage>();

  constructor(docker: Docker, base: string) {
    this.#docker = docker;
    this.#base = base;
  }

  /** `source` is null for the base image. Calls that overlap share one pull and one build, and its progress. */
  ensure(source: string | null, onProgress: OnProgress): Promise<SandboxImage> {
    const name = source ?? this.#base;
    return this.#builds.join(name, onProgress, (tell) => this.#prepare(name, tell));
  }

  async #prepare(name: string, onProgress: OnProgress): Promise<SandboxImage> {
    const base = await this.#inspect(this.#base, onProgress);
    const source = name === this.#base ? base : await this.#inspect(name, onProgress);
    const recipe = await readRecipe({ BASE: base.Id, IMAGE: source.Id });
    if (!(await hasImage(this.#docker, recipe.tag))) await this.#build(name, recipe, onProgress);
    return { tag: recipe.tag, env: parseEnv(source.Config?.Env ?? []) };
  }

  async #inspect(name: string, onProgress: OnProgress): Promise<Docker.ImageInspectInfo> {
    await ensureImage(this.#docker, name, onProgress);
    return askEngine(this.#docker.getImage(name).inspect());
  }

  async #build(name: string, { tag, files, args }: Recipe, onProgress: OnProgress): Promise<void> {
    onProgress(`Building the sandbox image from ${name}. This happens once.`);
    // A step from the cache could be old enough to be collected while the build stands on it.
    const options = { t: tag, buildargs: args, networkmode: 'none', forcerm: true, nocache: true };
    let output = '';
    try {
      await followEngineJob(this.#docker.buildImage(await archiveFiles(files), options), ({ stream = '' }) => {
        output = (output + stream).slice(-MAX_OUTPUT_CHARACTERS);
        const [, step, steps] = /^Step (\d+)\/(\d+)/.exec(stream) ?? [];
        if (step !== undefined) onProgress(`Building the sandbox image: step ${step} of ${steps}`);
      });
    } catch (error) {
      if (error instanceof Outage) throw error;
      throw new Refusal(
        `The sandbox image could not be built from ${name}.`,
        `Set \`sandbox.image\` to a Linux image that has git and /bin/sh. The base image, ${this.#base}, also needs node.`,
        { output: `${output}${messageOf(error)}`, cause: error },
      );
    }
  }
}

async function readRecipe(args: Record<string, string>): Promise<Recipe> {
  const files = {
    Dockerfile: await readFile(packageFile('sandbox-images/Dockerfile')),
    'supervisor.mjs': await readFile(supervisorBundle()),
  };
  const hash = createHash('sha256').update(JSON.stringify(args));
  for (const content of Object.values(files)) hash.update(content);
  return { tag: `${REPOSITORY}:${hash.digest('hex').slice(0, 20)}`, files, args };
}

function parseEnv(entries: string[]): Record<string, string> {
  return Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s)).map(([name, value]) => [name, value ?? '']));
}
