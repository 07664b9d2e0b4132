import { setTimeout as sleep } from 'node:timers/promises';
import type { GitHubApi } from '../../github/github-api.ts';
import { readChecks } from './checks.ts';

/** GitHub works out whether a pull request can merge only once it is asked. */
const PAUSES_WHILE_UNKNOWN_MS = [250, 1000, 2000];

const MERGE_STATE = `
  query MergeState($owner: String!, $repo: String!, $number: Int!) {
    repository(owner: $owner, name: $repo) {
      squashMergeAllowed mergeCommitAllowed rebaseMergeAllowed
      pullRequest(number: $number) {
        id number state isDraft headRefOid baseRefName
        mergeable mergeStateStatus reviewDecision isMergeQueueEnabled isInMergeQueue
        headRef { target { oid } }
        baseRef { refUpdateRule { requiredStatusCheckContexts } }
      }
    }
  }`;

interface MergeFields {
  id: string;
  number: number;
  state: 'OPEN' | 'MERGED' | 'CLOSED';
  isDraft: boolean;
  headRefOid: string;
  baseRefName: string;
  mergeable: 'MERGEABLE' | 'CONFLICTING' | 'UNKNOWN';
  mergeStateStatus: string;
  reviewDecision: 'APPROVED' | 'CHANGES_REQUESTED' | 'REVIEW_REQUIRED' | null;
  isMergeQueueEnabled: boolean;
  isInMergeQueue: boolean;
  headRef: { target: { oid: string } } | null;
  baseRef: { refUpdateRule: { requiredStatusCheckContexts: string[] | null } | null } | null;
}

interface RepositoryFields {
  squashMergeAllowed: boolean;
  mergeCommitAllowed: boolean;
  rebaseMergeAllowed: boolean;
  pullRequest: MergeFields;
}

export interface MergeState extends MergeFields {
  /** The head of the branch, which `headRefOid` trails for a while after a push. */
  headSha: string;
  /** GitHub has not yet judged `headSha`. */
  isUnknown: boolean;
  /** Those that the repository allows, the preferred one first. */
  methods: ('squash' | 'merge' | 'rebase')[];
}

/** All that bears on merging a pull request, after giving GitHub a few seconds to work it out. */
export async function readMergeState(api: GitHubApi, number: number): Promise<MergeState> {
  let pull = await readOnce(api, number);
  for (const pause of PAUSES_WHILE_UNKNOWN_MS) {
    if (!pull.isUnknown) break;
    await sleep(pause);
    pull = await readOnce(api, number);
  }
  return pull;
}

async function readOnce(api: GitHubApi, number: number): Promise<MergeState> {
  const { repository } = await api.graphql<{ repository: RepositoryFields }>(MERGE_STATE, { ...api.repo, number });
  const pull = repository.pullRequest;
  const headSha = pull.headRef?.target.oid ?? pull.headRefOid;
  const allowed = {
    squash: repository.squashMergeAllowed,
    merge: repository.mergeCommitAllowed,
    rebase: repository.rebaseMergeAllowed,
  };
  const isWaiting = pull.state === 'OPEN' && !pull.isInMergeQueue;
  return {
    ...pull,
    headSha,
    isUnknown: isWaiting && (pull.mergeStateStatus === 'UNKNOWN' || pull.headRefOid !== headSha),
    methods: (['squash', 'merge', 'rebase'] as const).filter((method) => allowed[method]),
  };
}

/** What stands in the way of a merge, in sentences. Empty if it is nothing that GitHub shows. */
export async function describeBlockers(api: GitHubApi, pull: MergeState): Promise<string> {
  const base = pull.baseRefName;
  if (pull.mergeable === 'CONFLICTING') return `The branch conflicts with ${base}.`;

  const checks = await readChecks(api, pull.headSha, pull.number);
  const required = (outcome: string) =>
    checks.filter((check) => check.required && check.outcome === outcome).map((check) => check.name);
  const expected = pull.baseRef?.refUpdateRule?.requiredStatusCheckContexts ?? [];
  const failed = required('failed');
  const awaited = [...required('unfinished'), ...expected.filter((name) => !checks.some((each) => each.name === name))];
  return [
    pull.reviewDecision === 'CHANGES_REQUESTED' && 'A reviewer has requested changes.',
    pull.reviewDecision === 'REVIEW_REQUIRED' && 'The pull request needs an approving review.',
    failed.length > 0 && `Required checks have failed: ${failed.join(', ')}.`,
    awaited.length > 0 && `Required checks have not passed yet: ${awaited.join(', ')}.`,
    pull.mergeStateStatus === 'BEHIND' && `The branch is behind ${base}, and must be brought up to date first.`,
  ]
    .filter(Boolean)
    .join(' ');
}
