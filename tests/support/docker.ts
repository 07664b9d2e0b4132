import { findDockerEngine, isEngineUp } from '../../support/docker-engine.ts';

/** Whether a Docker engine answers. Suites that need one are declared with `describe.skipIf(!hasDocker)`. */
export const hasDocker = await findDockerEngine(process.env).then(isEngineUp, () => false);
