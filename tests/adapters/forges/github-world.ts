import { GitHubForge } from '../../../adapters/forges/github/github-forge.ts';
import { Outage } from '../../../core/errors.ts';
import { startGitHub } from '../../doubles/github/server.ts';
import { createRepository } from '../../support/repository.ts';
import { pullRequestContent } from './contract.ts';

export const FIVE_LINES = 'one\ntwo\nthree\nfour\nfive\n';

/** A forge on the GitHub double, which takes `options`. `connectWith` makes another, with some settings changed. */
export async function githubWorld(options = {}) {
  const repository = createRepository();
  const github = await startGitHub({ repository, ...options });
  const rateBudget = {
    pausedUntil: 0,
    async admit() {
      if (Date.now() < this.pausedUntil) throw new Outage('GitHub', 'paused', { retryAt: this.pausedUntil });
    },
    note() {},
    async pauseUntil(time) {
      this.pausedUntil = time;
    },
  };
  const connectWith = (changes) =>
    new GitHubForge({
      repo: github.repo,
      apiUrl: github.apiUrl,
      token: async () => github.token,
      isApp: false,
      rateBudget,
      ...changes,
    });
  const calls = (operation) => github.requests.filter((request) => request.operation === operation);
  return { repository, github, forge: connectWith({}), connectWith, rateBudget, calls };
}

/** The same with a pushed branch that adds `list.txt`, and the `content` to publish for it. */
export async function withBranch(options) {
  const world = await githubWorld(options);
  const content = pullRequestContent(world.repository);
  return { ...world, content, headSha: world.repository.commit(content.branch, { 'list.txt': FIVE_LINES }) };
}

/** The same with that branch open as pull request 1. `current` watches it. */
export async function withPullRequest(options) {
  const world = await withBranch(options);
  await world.forge.ensurePullRequest(world.content);
  return { ...world, current: async () => (await world.forge.watch([1]))[0] };
}
