import { messageOf, Outage, Refusal } from '../../core/errors.ts';
import { engineStatus } from '../../support/docker-engine.ts';

/** Throws an answer of the engine as an `Outage` or a `Refusal`, and any other error as it is. */
export function failToStart(error: unknown): never {
  const status = engineStatus(error);
  if (status === undefined) throw error;
  // 404 and 409: someone removed the image or the container between two of our calls. Past 500: a proxy spoke.
  if (status === 404 || status === 409 || status > 500) {
    throw new Outage('The Docker engine', messageOf(error), { cause: error });
  }
  throw new Refusal(
    'The Docker engine would not start the sandbox.',
    "Check the `sandbox` settings against the engine's answer.",
    { output: messageOf(error), cause: error },
  );
}
