import { Outage } from '../../../core/errors.ts';
import { sameName } from '../../../core/issue.ts';
import type { MergeResult, PullRequestContent, RemoteForge } from '../../../core/ports/forge.ts';
import type { CiFailure, Feedback, OwnPullRequest, PullRequest } from '../../../core/pull-request.ts';
import { checkAccess, mayChangeWorkflows } from '../../github/access.ts';
import { isRejection, SERVICE, unlessRejected } from '../../github/failures.ts';
import { GitHubApi, type GitHubOptions } from '../../github/github-api.ts';
import { People } from '../../github/people.ts';
import { readCiFailures } from './ci-failures.ts';
import { readFeedback } from './feedback.ts';
import { merge } from './merge.ts';
import { ownPullRequests } from './own-pulls.ts';
import { publish, writeSection } from './publish.ts';
import { type Reply, replyOnce } from './replies.ts';
import { requiresSignatures } from './signatures.ts';
import { Watcher } from './watcher.ts';

/** Pull requests on github.com or GitHub Enterprise Server. */
export class GitHubForge implements RemoteForge {
  readonly #api: GitHubApi;
  readonly #people: People;
  readonly #watcher: Watcher;

  constructor(options: GitHubOptions & { isApp: boolean }) {
    this.#api = new GitHubApi(options);
    this.#people = new People(this.#api, options.isApp);
    this.#watcher = new Watcher(this.#api);
  }

  async connect(): Promise<void> {
    await checkAccess(this.#api);
  }

  async account() {
    const name = await this.#people.self();
    return { name, isApp: name.endsWith('[bot]'), mayChangeCi: await mayChangeWorkflows(this.#api) };
  }

  requiresSignatures(base: string | null): Promise<boolean> {
    return requiresSignatures(this.#api, base);
  }

  async ensurePullRequest(content: PullRequestContent): Promise<PullRequest> {
    const number = await publish(this.#api, content);
    const [pull] = await this.watch([number]);
    if (!pull) throw new Outage(SERVICE, `it does not show pull request ${number} yet`);
    return pull;
  }

  async ensureSection(number: number, section: string): Promise<void> {
    await writeSection(this.#api, await this.#read(number), section);
  }

  watch(numbers: readonly number[]): Promise<PullRequest[]> {
    return this.#watcher.watch(numbers);
  }

  ownPullRequests(): Promise<OwnPullRequest[]> {
    return ownPullRequests(this.#api);
  }

  feedback(number: number): Promise<Feedback[]> {
    return readFeedback(this.#api, this.#people, number);
  }

  ciFailures(pull: PullRequest): Promise<CiFailure[]> {
    return readCiFailures(this.#api, pull);
  }

  ensureReply(number: number, reply: Reply): Promise<void> {
    return replyOnce(this.#api, this.#people, number, reply);
  }

  async ensureReviewRequested(number: number, handles: readonly string[]): Promise<void> {
    if (handles.length === 0) return;
    const pull = await this.#read(number);
    const passedOver = [pull.user, ...(pull.requested_reviewers ?? [])];
    // One at a time, because GitHub refuses a whole list for one person who is not a collaborator.
    for (const handle of new Set(handles)) {
      if (passedOver.some(({ login }) => sameName(login, handle))) continue;
      const request = { ...this.#api.repo, pull_number: number, reviewers: [handle] };
      await unlessRejected(this.#api.rest.pulls.requestReviewers(request), 422);
    }
  }

  ensureMerged(number: number, headSha: string, wasQueued: boolean): Promise<MergeResult> {
    return merge(this.#api, number, headSha, wasQueued);
  }

  async ensureClosed(number: number): Promise<void> {
    const isOpen = async () => (await this.#read(number)).state === 'open';
    if (!(await isOpen())) return;
    try {
      await this.#api.rest.pulls.update({ ...this.#api.repo, pull_number: number, state: 'closed' });
    } catch (error) {
      // It may have merged since it was read.
      if (!isRejection(error, 422) || (await isOpen())) throw error;
    }
  }

  async #read(number: number) {
    return (await this.#api.rest.pulls.get({ ...this.#api.repo, pull_number: number })).data;
  }
}
