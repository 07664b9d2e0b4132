import type { PullRequest } from '../../../core/pull-request.ts';
import { type GitHubApi, type GraphqlError, PAGE_SIZE } from '../../github/github-api.ts';
import {
  CONTEXT_PAGE,
  type ContextPage,
  checksIn,
  failingNames,
  isFailure,
  isUnreadableCheck,
  readChecks,
} from './checks.ts';

// GitHub charges a point for every hundred connections, rounded. Two for each of fifty pull requests make one point,
// and a third would make two: that is why comments are followed through plain fields.
const WATCHED = `
  fragment Watched on PullRequest {
    number url state mergeable updatedAt totalCommentsCount headRefOid baseRefOid
    headRef { target { oid } }
    baseRef { target { oid } }
    reviews(last: 1, states: [APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED]) { totalCount }
    statusCheckRollup {
      commit { oid }
      contexts(first: ${PAGE_SIZE}) {
        ...ContextPage
        checkRunCountsByState { state count }
        statusContextCountsByState { state count }
      }
    }
  }
  ${CONTEXT_PAGE}`;

type Counts = { state: string; count: number }[] | null;

interface Watched {
  number: number;
  url: string;
  state: keyof typeof STATES;
  mergeable: string;
  updatedAt: string;
  totalCommentsCount: number | null;
  headRefOid: string;
  baseRefOid: string;
  headRef: { target: { oid: string } } | null;
  baseRef: { target: { oid: string } } | null;
  reviews: { totalCount: number } | null;
  statusCheckRollup: {
    commit: { oid: string } | null;
    contexts: ContextPage & { checkRunCountsByState: Counts; statusContextCountsByState: Counts };
  } | null;
}

const STATES = { OPEN: 'open', MERGED: 'merged', CLOSED: 'closed' } as const;

/** Reads the state of many pull requests at once. */
export class Watcher {
  readonly #api: GitHubApi;
  /** For open pull requests with more than a page of checks: what failed when the totals were last like this. */
  readonly #longLists = new Map<number, { totals: string; failing: string[] }>();

  constructor(api: GitHubApi) {
    this.#api = api;
  }

  async watch(numbers: readonly number[]): Promise<PullRequest[]> {
    if (numbers.length === 0) return [];
    const fields = numbers.map((number) => `pull${number}: pullRequest(number: ${number}) { ...Watched }`);
    const { repository } = await this.#api.graphql<{ repository: Record<string, Watched | null> }>(
      `query Watch($owner: String!, $repo: String!) {
        repository(owner: $owner, name: $repo) { ${fields.join('\n')} }
      }
      ${WATCHED}`,
      this.#api.repo,
      (error) => isMissingPull(error) || isUnreadableCheck(error),
    );
    const pulls: PullRequest[] = [];
    for (const pull of Object.values(repository)) if (pull) pulls.push(await this.#translate(pull));
    return pulls;
  }

  async #translate(pull: Watched): Promise<PullRequest> {
    const isOpen = pull.state === 'OPEN';
    // For a while after a push, the pull request still describes the commit before. The branch itself does not lag.
    const headSha = (isOpen && pull.headRef?.target.oid) || pull.headRefOid;
    return {
      number: pull.number,
      url: pull.url,
      state: STATES[pull.state],
      headSha,
      baseSha: pull.baseRef?.target.oid ?? pull.baseRefOid,
      conflicted: isOpen && pull.mergeable === 'CONFLICTING' && pull.headRefOid === headSha,
      failingChecks: await this.#failingChecks(pull, headSha),
      feedbackRevision: [pull.reviews?.totalCount, pull.totalCommentsCount, pull.updatedAt].join('/'),
    };
  }

  async #failingChecks({ number, state, statusCheckRollup: rollup }: Watched, headSha: string): Promise<string[]> {
    const known = this.#longLists.get(number);
    this.#longLists.delete(number);
    if (!rollup || (rollup.commit && rollup.commit.oid !== headSha)) return [];
    const { contexts } = rollup;
    if (!contexts.pageInfo.hasNextPage) return failingNames(checksIn([contexts]));

    const counts = [contexts.checkRunCountsByState, contexts.statusContextCountsByState];
    if (counts.every((list) => list?.every((entry) => entry.count === 0 || !isFailure(entry.state)))) return [];
    const totals = JSON.stringify([headSha, counts]);
    const failing = known?.totals === totals ? known.failing : failingNames(await readChecks(this.#api, headSha));
    if (state === 'OPEN') this.#longLists.set(number, { totals, failing });
    return failing;
  }
}

function isMissingPull({ type, path }: GraphqlError): boolean {
  return type === 'NOT_FOUND' && path?.length === 2;
}
