import { isDeepStrictEqual } from 'node:util';
import type { Forge } from '../../core/ports/forge.ts';
import type { PullToWatch } from '../../core/ports/store.ts';
import type { CiFailure, PullRequest } from '../../core/pull-request.ts';
import type { WatchedPull } from '../../core/task/task.ts';
import type { Report } from './poll-board.ts';

/** Reports on pull requests of one repository. Feedback and logs are fetched only where they have changed. */
export async function pollForge(forge: Forge, watched: readonly PullToWatch[], report: Report): Promise<void> {
  const pulls = await forge.watch(watched.map(({ number }) => number));
  for (const { taskId, number, last: stored } of watched) {
    const pull = pulls.find((candidate) => candidate.number === number);
    if (!pull) continue;
    const last = stored?.number === number ? stored : null;
    const feedback = pull.feedbackRevision === last?.feedbackRevision ? [] : await forge.feedback(number);
    await report(taskId, {
      pull: { ...pull, failures: await failuresOf(forge, pull, last) },
      said: feedback.map((each) => ({ source: 'pull_request', feedback: each })),
    });
  }
}

async function failuresOf(forge: Forge, pull: PullRequest, last: WatchedPull | null): Promise<CiFailure[]> {
  if (pull.state !== 'open' || pull.failingChecks.length === 0) return [];
  const isSame = last?.headSha === pull.headSha && isDeepStrictEqual(last.failingChecks, pull.failingChecks);
  return isSame ? last.failures : forge.ciFailures(pull);
}
