import type { CiFailure, PullRequest } from '../../../core/pull-request.ts';
import type { GiteaApi } from '../../gitea/gitea-api.ts';
import { EXCERPT_LIMIT, excerptLog } from '../common/log-excerpt.ts';
import { unlessRejected } from '../common/rejection.ts';
import { shorten } from '../common/text.ts';

interface Status {
  context: string;
  status: string;
  description: string;
  /** For a job of Actions it is only a path. */
  target_url: string;
}

interface Job {
  id: number;
  html_url: string;
}

/** Actions reports a job that was stopped, as by a newer push, as one that failed. */
const CANCELLED = 'Has been cancelled';
const JOB_PAGE = /\/actions\/runs\/\d+\/jobs\/\d+$/;
/** Gitea 1.25 lists jobs only to a repository's owners, a log expires, and Forgejo's API has none. */
const UNAVAILABLE = [403, 404];

/** Of the latest status of each name, those that have failed, sorted by name. */
export async function failedStatuses(api: GiteaApi, sha: string): Promise<Status[]> {
  const statusesIn = (page: { statuses: Status[] | null }) => page.statuses;
  const statuses = sha ? await unlessRejected(api.list(`commits/${sha}/status`, {}, statusesIn), 404) : null;
  return (statuses ?? [])
    .filter(({ status, description }) => ['failure', 'error'].includes(status) && description !== CANCELLED)
    .sort((a, b) => (a.context < b.context ? -1 : 1));
}

export async function readCiFailures(api: GiteaApi, pull: PullRequest): Promise<CiFailure[]> {
  const failed = (await failedStatuses(api, pull.headSha)).filter(({ context }) =>
    pull.failingChecks.includes(context),
  );
  if (failed.length === 0) return [];
  const onBase = await failedStatuses(api, pull.baseSha);
  const hasJobs = failed.some(({ target_url }) => JOB_PAGE.test(target_url));
  const jobs = (hasJobs && (await unlessRejected(jobsOn(api, pull.headSha), ...UNAVAILABLE))) || [];

  const failures: CiFailure[] = [];
  for (const { context, description, target_url } of failed) {
    const job = JOB_PAGE.test(target_url) ? jobs.find(({ html_url }) => html_url.endsWith(target_url)) : undefined;
    const log = job && (await unlessRejected(excerptLog(api.download(`actions/jobs/${job.id}/logs`)), ...UNAVAILABLE));
    failures.push({
      name: context,
      // Gitea gives each step the result of the whole job.
      step: null,
      url:
        job?.html_url ?? (target_url && URL.canParse(target_url, api.site) ? new URL(target_url, api.site).href : null),
      log: log || shorten(description, EXCERPT_LIMIT),
      failsOnBase: onBase.some((status) => status.context === context),
    });
  }
  return failures;
}

async function jobsOn(api: GiteaApi, sha: string): Promise<Job[]> {
  const runsIn = (page: { workflow_runs: { id: number }[] | null }) => page.workflow_runs;
  const jobsIn = (page: { jobs: Job[] | null }) => page.jobs;
  const jobs: Job[] = [];
  for (const { id } of await api.list('actions/runs', { head_sha: sha }, runsIn)) {
    jobs.push(...(await api.list(`actions/runs/${id}/jobs`, {}, jobsIn)));
  }
  return jobs;
}
