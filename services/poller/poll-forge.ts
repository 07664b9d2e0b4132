import { isDeepStrictEqual } from 'node:util';
import type { Forge } from '../../core/ports/forge.ts';
import type { Observation, PullToWatch } from '../../core/ports/store.ts';
import type { CiFailure, PullRequest } from '../../core/pull-request.ts';
import type { WatchedPull } from '../../core/task/task.ts';
import type { Report } from './poll-board.ts';

/** Reports on pull requests of one repository. It throws only if none can be read, and returns the others' errors. */
export async function pollForge(forge: Forge, watched: readonly PullToWatch[], report: Report): Promise<unknown[]> {
  const pulls = await forge.watch(watched.map(({ number }) => number));
  const errors: unknown[] = [];
  for (const { taskId, number, last } of watched) {
    const pull = pulls.find((candidate) => candidate.number === number);
    if (!pull) continue;
    try {
      await report(taskId, await observationOf(forge, pull, last?.number === number ? last : null));
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length === watched.length) throw errors[0];
  return errors;
}

/** Feedback and logs are fetched only where they have changed. */
async function observationOf(forge: Forge, pull: PullRequest, last: WatchedPull | null): Promise<Observation> {
  const feedback = pull.feedbackRevision === last?.feedbackRevision ? [] : await forge.feedback(pull.number);
  return {
    pull: { ...pull, failures: await failuresOf(forge, pull, last) },
    said: feedback.map((each) => ({ source: 'pull_request', feedback: each })),
  };
}

async function failuresOf(forge: Forge, pull: PullRequest, last: WatchedPull | null): Promise<CiFailure[]> {
  if (pull.state !== 'open' || pull.failingChecks.length === 0) return [];
  const isSame = last?.headSha === pull.headSha && isDeepStrictEqual(last.failingChecks, pull.failingChecks);
  return isSame ? last.failures : forge.ciFailures(pull);
}
