import { sourceOf } from '../run/clones.ts';
import { createSandboxes, openSandbox } from './harness.ts';
import { BASE } from './images.ts';

export const FROM_BASE = 'ARG DROVER_BASE_IMAGE\nFROM $DROVER_BASE_IMAGE\n';

/** Opens a sandbox from the repository's ci/Dockerfile, and says which builds that took. */
export async function openFrom(repository, base = BASE) {
  const progress = [];
  const request = {
    settings: { image: { dockerfile: 'ci/Dockerfile' } },
    context: await sourceOf(repository),
    onProgress: (line) => progress.push(line),
  };
  const sandbox = await openSandbox('docker', request, createSandboxes({ env: { DROVER_BASE_IMAGE: base } }));
  return { sandbox, builds: progress.filter((line) => !line.includes('step')) };
}
