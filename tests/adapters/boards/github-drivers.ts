import { GitHubIssuesBoard } from '../../../adapters/boards/github/issues-board.ts';
import { GitHubProjectBoard } from '../../../adapters/boards/github/project-board.ts';
import { BUILT_IN_COLUMNS } from '../../../core/issue.ts';
import { cardsOn } from '../../doubles/github/cards.ts';
import { startGitHub } from '../../doubles/github/server.ts';
import { pollerOf, rateBudgetInMemory } from './drivers.ts';

const KINDS = {
  github: { Board: GitHubIssuesBoard, scope: { repo: 'acme/app' }, scopes: 'repo' },
  github_project: { Board: GitHubProjectBoard, scope: { owner: 'acme', number: 7 }, scopes: 'repo, project' },
};

/** A board of this kind on the GitHub double, which takes `options`. `open` makes another, with some settings changed. */
export async function githubBoard(kind, { settings, ...options } = {}) {
  const { Board, scope, scopes } = KINDS[kind];
  const github = await startGitHub({ scopes, ...options });
  const defaults = { ...scope, apiUrl: github.apiUrl, columns: BUILT_IN_COLUMNS, requiredLabels: [], ...settings };
  const open = ({ token = async () => github.token, isApp = false, ...changes } = {}) =>
    new Board({ settings: { ...defaults, ...changes }, token, isApp, rateBudget: rateBudgetInMemory() });
  const board = open();
  return { github, issues: github.issues, open, board, poll: pollerOf(board) };
}

export const idOf = ({ repo, number }) => `${repo.replace('/', '.')}.${number}`;

/** For the contract. */
export async function githubDriver(kind) {
  const { github, issues, open } = await githubBoard(kind);
  const cards = cardsOn(github, kind);
  const issueOf = ({ identifier }) => cards.issue(identifier);
  const person = {
    create(fields) {
      const identifier = cards.file(fields);
      return { identifier, id: idOf(cards.issue(identifier)) };
    },
    move: ({ identifier }, column) => cards.move(identifier, column),
    edit: ({ identifier }, fields) => cards.edit(identifier, fields),
    comment: (issue, body) => String(issues.comment(issueOf(issue), body)),
    look: ({ identifier }) => cards.card(identifier),
  };
  return { open, person, ready: 'Ready', backlog: kind === 'github' ? 'open' : 'Backlog', hasLinks: false };
}
