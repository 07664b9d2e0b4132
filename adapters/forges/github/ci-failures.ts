import { messageOf, Outage } from '../../../core/errors.ts';
import type { CiFailure, PullRequest } from '../../../core/pull-request.ts';
import { SERVICE, unlessRejected } from '../../github/failures.ts';
import type { GitHubApi } from '../../github/github-api.ts';
import { EXCERPT_LIMIT, excerptLog } from '../common/log-excerpt.ts';
import { shorten } from '../common/text.ts';
import { type Check, failingNames, readChecks } from './checks.ts';

const LOG_DEADLINE_MS = 120_000;
/** The token may not read Actions, there never was a log, or it has expired. */
const UNAVAILABLE = [403, 404, 410];

const BASE_HEAD = `
  query BaseHead($owner: String!, $repo: String!, $number: Int!) {
    repository(owner: $owner, name: $repo) { pullRequest(number: $number) { baseRef { target { oid } } } }
  }`;

interface BaseHead {
  repository: { pullRequest: { baseRef: { target: { oid: string } } | null } };
}

export async function readCiFailures(api: GitHubApi, pull: PullRequest): Promise<CiFailure[]> {
  const checks = await readChecks(api, pull.headSha);
  const failed = checks.filter((check) => check.outcome === 'failed' && pull.failingChecks.includes(check.name));
  if (failed.length === 0) return [];

  const { repository } = await api.graphql<BaseHead>(BASE_HEAD, { ...api.repo, number: pull.number });
  const failingOnBase = failingNames(await readChecks(api, repository.pullRequest.baseRef?.target.oid ?? pull.baseSha));
  const failures: CiFailure[] = [];
  for (const check of failed.sort((a, b) => a.name.localeCompare(b.name))) {
    const { step, log } = await readJob(api, check);
    failures.push({
      name: check.name,
      step,
      url: check.url,
      log: log || shorten(check.output, EXCERPT_LIMIT),
      failsOnBase: failingOnBase.includes(check.name),
    });
  }
  return failures;
}

async function readJob(api: GitHubApi, { jobId }: Check): Promise<Pick<CiFailure, 'step' | 'log'>> {
  if (jobId === null) return { step: null, log: '' };
  const id = { ...api.repo, job_id: jobId };
  const job = await unlessRejected(api.rest.actions.getJobForWorkflowRun(id), ...UNAVAILABLE);
  // When a job runs out of time, the step that it was in is marked as cancelled.
  const step = job?.data.steps?.find(({ conclusion }) => /^(failure|timed_out|cancelled)$/.test(conclusion ?? ''));

  const request = { parseSuccessResponseBody: false, signal: AbortSignal.timeout(LOG_DEADLINE_MS) };
  const download = await unlessRejected(
    api.rest.actions.downloadJobLogsForWorkflowRun({ ...id, request }),
    ...UNAVAILABLE,
  );
  const log =
    download?.data instanceof ReadableStream ? await excerptLog(chunksOf(download.data), step?.started_at) : '';
  return { step: step?.name ?? null, log };
}

async function* chunksOf(download: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  try {
    yield* download;
  } catch (error) {
    throw new Outage(SERVICE, `the download of a job's log broke off (${messageOf(error)})`, { cause: error });
  }
}
