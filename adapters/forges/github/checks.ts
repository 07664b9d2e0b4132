import { type GitHubApi, type GraphqlError, PAGE_SIZE } from '../../github/github-api.ts';

/** GitHub's two kinds of CI result, a check run and a commit status, as one. */
export interface Check {
  name: string;
  outcome: 'passed' | 'failed' | 'unfinished';
  url: string | null;
  /** What the check says of itself. */
  output: string;
  /** Set for a job of GitHub Actions. */
  jobId: number | null;
  required: boolean;
}

interface CheckRun {
  __typename: 'CheckRun';
  databaseId: number;
  name: string;
  conclusion: string | null;
  checkSuite: {
    app: { slug: string } | null;
    workflowRun: { event: string; workflow: { id: string } } | null;
  };
  detailsUrl?: string | null;
  title?: string | null;
  summary?: string | null;
  text?: string | null;
  isRequired?: boolean;
}

interface CommitStatus {
  __typename: 'StatusContext';
  context: string;
  state: string;
  targetUrl?: string | null;
  description?: string | null;
  isRequired?: boolean;
}

export interface ContextPage {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  /** Null stands for what the token may not read. */
  nodes: (CheckRun | CommitStatus | null)[] | null;
}

/** The least that tells which checks fail. */
export const CONTEXT_PAGE = `
  fragment ContextPage on StatusCheckRollupContextConnection {
    pageInfo { hasNextPage endCursor }
    nodes {
      __typename
      ... on StatusContext { context state }
      ... on CheckRun { databaseId name conclusion checkSuite { app { slug } workflowRun { event workflow { id } } } }
    }
  }`;

const COMMIT_CHECKS = `
  query CommitChecks($owner: String!, $repo: String!, $sha: GitObjectID!, $after: String, $pull: Int, $inPull: Boolean!) {
    repository(owner: $owner, name: $repo) {
      object(oid: $sha) {
        ... on Commit {
          statusCheckRollup {
            contexts(first: ${PAGE_SIZE}, after: $after) {
              ...ContextPage
              nodes {
                ... on StatusContext { targetUrl description }
                ... on CheckRun { detailsUrl title summary text }
                ... on RequirableByPullRequest @include(if: $inPull) { isRequired(pullRequestNumber: $pull) }
              }
            }
          }
        }
      }
    }
  }
  ${CONTEXT_PAGE}`;

interface CommitChecks {
  repository: { object: { statusCheckRollup: { contexts: ContextPage } | null } | null };
}

export function isFailure(state: string): boolean {
  return ['FAILURE', 'TIMED_OUT', 'STARTUP_FAILURE', 'ERROR'].includes(state);
}

/** Fine-grained tokens cannot read check runs, and others may lack access to statuses or workflows. */
export function isUnreadableCheck({ type, path }: GraphqlError): boolean {
  return type === 'FORBIDDEN' && path !== undefined && path.includes('statusCheckRollup');
}

/** Every check on a commit. Whether one is `required` is known only when a pull request is named. */
export async function readChecks(api: GitHubApi, sha: string, pull?: number): Promise<Check[]> {
  const pages: ContextPage[] = [];
  do {
    const variables = { ...api.repo, sha, after: pages.at(-1)?.pageInfo.endCursor, pull, inPull: pull !== undefined };
    const { repository } = await api.graphql<CommitChecks>(COMMIT_CHECKS, variables, isUnreadableCheck);
    const page = repository.object?.statusCheckRollup?.contexts;
    if (!page) break;
    pages.push(page);
  } while (pages.at(-1)?.pageInfo.hasNextPage);
  return checksIn(pages);
}

/** The checks that count. A commit keeps the runs that were repeated, so only the newest of each is taken. */
export function checksIn(pages: readonly ContextPage[]): Check[] {
  const contexts = pages.flatMap((page) => page.nodes ?? []);
  const statuses = contexts.filter((context) => context?.__typename === 'StatusContext');
  const runs = contexts.filter((context) => context?.__typename === 'CheckRun');
  const newest = new Map(runs.sort((a, b) => a.databaseId - b.databaseId).map((run) => [identityOf(run), run]));
  return [...[...newest.values()].map(fromRun), ...statuses.map(fromStatus)];
}

export function failingNames(checks: readonly Check[]): string[] {
  return [...new Set(checks.filter((check) => check.outcome === 'failed').map((check) => check.name))].sort();
}

/** Two workflows may each have a job called `test`, and neither stands in for the other. */
function identityOf({ name, checkSuite: { app, workflowRun } }: CheckRun): string {
  return JSON.stringify([app?.slug, workflowRun?.workflow.id, workflowRun?.event, name]);
}

function outcomeOf(state: string): Check['outcome'] {
  if (isFailure(state)) return 'failed';
  return ['SUCCESS', 'NEUTRAL', 'SKIPPED'].includes(state) ? 'passed' : 'unfinished';
}

function fromRun(run: CheckRun): Check {
  return {
    name: run.name,
    outcome: outcomeOf(run.conclusion ?? 'PENDING'),
    url: run.detailsUrl ?? null,
    output: [run.title, run.summary, run.text].filter(Boolean).join('\n\n'),
    jobId: run.checkSuite.app?.slug === 'github-actions' ? run.databaseId : null,
    required: run.isRequired ?? false,
  };
}

function fromStatus(status: CommitStatus): Check {
  return {
    name: status.context,
    outcome: outcomeOf(status.state),
    url: status.targetUrl ?? null,
    output: status.description ?? '',
    jobId: null,
    required: status.isRequired ?? false,
  };
}
