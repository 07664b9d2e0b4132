import { findDockerEngine } from '../../../support/docker-engine.ts';

export const engine = () => findDockerEngine(process.env);

/** The containers of these runs, running or not. The engine is shared, so no others may be counted or touched. */
export async function containersOf(runIds) {
  const all = await (await engine()).listContainers({ all: true, filters: { label: ['drover.run'] } });
  return all
    .map(({ Id, State, Labels }) => ({ id: Id, state: State, run: Labels['drover.run'] }))
    .filter(({ run }) => runIds.includes(run));
}

/** False if it was gone, or going, already. */
export async function removeContainer({ id }) {
  try {
    await (await engine()).getContainer(id).remove({ force: true });
    return true;
  } catch (error) {
    if (error.statusCode === 404 || error.statusCode === 409) return false;
    throw error;
  }
}
