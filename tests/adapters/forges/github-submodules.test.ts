import { expect, it } from 'vitest';
import { SignIns } from '../../../cli/wiring/sign-ins.ts';
import { githubWorld } from './github-world.ts';

it("an app gets a token for a submodule that it is installed on, and uses the repository's for any other", async () => {
  const { github, rateBudget } = await githubWorld();
  const { apiUrl, app, cloneUrl } = github;
  const signIns = new SignIns(() => rateBudget);
  const secrets = { require: () => app.privateKey };
  const repoNamed = (repo) => ({
    url: cloneUrl.replace(github.repo, repo),
    forge: { kind: 'github', repo, apiUrl, app: { appId: String(app.id), installationId: null } },
  });

  const own = await signIns.submodule(repoNamed('acme/parent'), cloneUrl, secrets)();
  expect(app.tokens.valid).toEqual([own.password]);
  expect(await signIns.submodule(repoNamed(github.repo), repoNamed('other/lib').url, secrets)()).toEqual(own);
});
