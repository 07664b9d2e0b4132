import { GiteaBoard } from '../../../adapters/boards/gitea/gitea-board.ts';
import { BUILT_IN_COLUMNS } from '../../../core/issue.ts';
import { createGiteaRepository, giteaIssues } from '../../support/gitea-repository.ts';
import { until } from '../../support/until.ts';
import { rateBudgetInMemory } from './drivers.ts';

/** Gitea tells the time in whole seconds. */
export function nextSecond() {
  const second = Math.floor(Date.now() / 1000);
  return until(() => Date.now() >= (second + 1) * 1000);
}

/** The contract's driver, on a new repository of the real server. `open` takes options to change. */
export async function giteaDriver(gitea, options) {
  const hosted = await createGiteaRepository(gitea, options);
  const issues = giteaIssues(hosted);
  const open = ({ token = gitea.token, ...changes } = {}) =>
    new GiteaBoard({
      repo: hosted.repo,
      apiUrl: gitea.apiUrl,
      token: async () => token,
      rateBudget: rateBudgetInMemory(),
      columns: BUILT_IN_COLUMNS,
      requiredLabels: [],
      ...changes,
    });
  const person = {
    create: issues.create,
    move: ({ identifier }, column) => issues.move(identifier, column),
    async edit({ identifier }, fields) {
      // An edit of the description leaves no trace but the time.
      if (fields.description) await nextSecond();
      await issues.edit(identifier, fields);
    },
    comment: ({ identifier }, body) => issues.comment(identifier, body),
    look: ({ identifier }) => issues.card(identifier),
  };
  return { ...hosted, issues, open, person, ready: 'Ready', backlog: 'open', hasLinks: false };
}
