import type Docker from 'dockerode';
import { askEngine, engineStatus } from '../../support/docker-engine.ts';

/** Resolves once the container and its anonymous volumes are gone, whoever removed them. */
export async function removeContainer(container: Docker.Container): Promise<void> {
  try {
    await askEngine(container.remove({ force: true, v: true })).catch((error) => {
      // 409 means that the engine is already removing it.
      if (engineStatus(error) !== 409) throw error;
      return askEngine(container.wait({ condition: 'removed' }));
    });
  } catch (error) {
    if (engineStatus(error) !== 404) throw error;
  }
}
