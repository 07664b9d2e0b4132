import { GiteaForge } from '../../../adapters/forges/gitea/gitea-forge.ts';
import { createGiteaRepository, giteaPulls } from '../../support/gitea-repository.ts';
import { createRepository } from '../../support/repository.ts';
import { rateBudgetInMemory } from '../boards/drivers.ts';
import { mirrorOf } from '../git/fixtures.ts';
import { pullRequestContent } from './contract.ts';

/** A forge on a new repository of the real server. `connectWith` makes another, with some options changed. */
export async function giteaWorld(gitea, options) {
  const hosted = await createGiteaRepository(gitea, options);
  const repository = hosted.host(createRepository());
  const connectWith = ({ token = gitea.token, ...changes }) =>
    new GiteaForge({
      repo: hosted.repo,
      apiUrl: gitea.apiUrl,
      token: async () => token,
      rateBudget: rateBudgetInMemory(),
      mirror: mirrorOf(hosted.cloneUrl),
      ...changes,
    });
  return { ...hosted, ...giteaPulls(hosted), repository, forge: connectWith({}), connectWith };
}

/** The same with pull request 1 open, from a branch that adds `list.txt`. `current` watches it. */
export async function withPullRequest(gitea, fields) {
  const world = await giteaWorld(gitea);
  const content = pullRequestContent(world.repository, fields);
  const headSha = world.repository.commit(content.branch, { 'list.txt': 'one\ntwo\nthree\n' });
  await world.forge.ensurePullRequest(content);
  return { ...world, content, headSha, current: async () => (await world.forge.watch([1]))[0] };
}
