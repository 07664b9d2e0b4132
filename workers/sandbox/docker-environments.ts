/** Prepared environments, each an image whose labels describe it. So the engine is the only record of what it has. */

import type Docker from 'dockerode';
import { z } from 'zod';
import { SandboxLost } from '../../core/ports/sandbox.ts';
import type { CachedEnvironment, Environment } from '../../core/ports/sandboxes.ts';
import { askEngine } from '../../support/docker-engine.ts';
import { BUILD_LABEL, createEmptyImage, tagImage } from './docker-builds.ts';
import { isRunning } from './docker-containers.ts';

const REPOSITORY = 'drover-environment';
const KEY_LABEL = 'drover.environment';
const DETAILS_LABEL = 'drover.environment.details';
const COMMIT_TIMEOUT_MS = 30 * 60_000;

const details = z.object({
  commit: z.string(),
  inputs: z.string(),
  hosts: z.array(z.string()),
  strays: z.array(z.string()),
  depth: z.number(),
  hasFiles: z.boolean(),
});

export interface EnvironmentImage {
  tag: string;
  key: string;
  /** Epoch milliseconds. */
  madeAt: number;
  environment: CachedEnvironment;
}

/** Newest first. Without a key, those of every key. */
export async function environmentImages(docker: Docker, key?: string): Promise<EnvironmentImage[]> {
  const filters = { reference: [REPOSITORY], label: [key === undefined ? KEY_LABEL : `${KEY_LABEL}=${key}`] };
  const images = (await askEngine(docker.listImages({ filters }))).flatMap(({ Id, RepoTags, Labels, Created }) => {
    const { hasFiles, ...rest } = details.parse(
      JSON.parse(Buffer.from(Labels[DETAILS_LABEL] ?? '', 'base64url').toString()),
    );
    const environment = { ...rest, snapshot: hasFiles ? Id : null };
    const tags = (RepoTags ?? []).filter((tag) => tag.startsWith(`${REPOSITORY}:`));
    return tags.map((tag) => ({ tag, key: Labels[KEY_LABEL] ?? '', madeAt: Created * 1000, environment }));
  });
  return images.sort((a, b) => b.madeAt - a.madeAt || b.environment.depth - a.environment.depth);
}

/** The container's variables would go into the image, but it has none: commands get theirs through the supervisor. */
export async function saveEnvironment(
  docker: Docker,
  container: Docker.Container,
  key: string,
  environment: Environment,
) {
  // Nothing is writing, and a paused supervisor would be taken for dead.
  const options = { pause: false, changes: `LABEL ${labelsOf(key, environment, true)}` };
  const { Id } = await askEngine<{ Id: string }>(container.commit(options), COMMIT_TIMEOUT_MS);
  // Only its tag puts an image to use, and a container that went meanwhile may have taken files with it.
  if (!(await isRunning(container))) throw new SandboxLost('The sandbox stopped while it was being cached.');
  await tagImage(docker, Id, tagOf(key, environment));
}

/** Tells other runs that there will be no snapshot for these inputs, so that they do not queue up to make one. */
export function saveWithoutFiles(docker: Docker, key: string, environment: Environment): Promise<void> {
  return createEmptyImage(docker, tagOf(key, environment), labelsOf(key, environment, false));
}

function tagOf(key: string, { inputs }: Environment): string {
  return `${REPOSITORY}:${key}-${inputs}`;
}

function labelsOf(key: string, environment: Environment, hasFiles: boolean): string {
  const encoded = Buffer.from(JSON.stringify({ ...environment, hasFiles })).toString('base64url');
  return `${BUILD_LABEL}=environment ${KEY_LABEL}=${key} ${DETAILS_LABEL}=${encoded}`;
}
