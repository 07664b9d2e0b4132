/**
 * Where people work: a board and a forge, behind the same few verbs. Issues are named by identifier, and columns as
 * on the built-in board.
 */

import { BUILT_IN_COLUMNS } from '../../../core/issue.ts';
import { startGitHub } from '../../doubles/github/server.ts';
import { startLinear } from '../../doubles/linear/server.ts';
import { githubPulls } from './github-pulls.ts';

export async function builtInSite({ repository, api }) {
  const card = (identifier) => api('GET', `/board/issues/${identifier}`);
  const pull = async (identifier) => {
    const { pull_request } = await api('GET', `/tasks/${identifier}`);
    return api('GET', `/pulls/${pull_request.url.split('/').at(-1)}`);
  };
  return {
    settings: { tracker: { kind: 'local' }, repo: { url: repository.path } },
    env: {},
    file: async ({ blockedBy, ...fields }) =>
      (await api('POST', '/board/issues', { ...fields, blocked_by: blockedBy })).identifier,
    move: (identifier, column) => api('PATCH', `/board/issues/${identifier}`, { column }),
    edit: (identifier, fields) => api('PATCH', `/board/issues/${identifier}`, fields),
    comment: (identifier, body) => api('POST', `/board/issues/${identifier}/comments`, { body }),
    async card(identifier) {
      const { column, links, comments } = await card(identifier);
      return { column, links, comments: comments.map((each) => ({ ...each, byDrover: each.author === 'drover' })) };
    },
    review: (identifier, review) => api('POST', `/tasks/${identifier}/reviews`, review),
    async pull(identifier) {
      const { title, body, draft, state, replies } = await pull(identifier);
      return {
        title,
        body,
        draft,
        state,
        replies: replies.map((reply) => ({ inThread: reply.thread !== null, body: reply.body })),
      };
    },
  };
}

export async function linearAndGitHub({ repository, api, linearOptions, githubOptions }) {
  const linear = await startLinear(linearOptions);
  const github = await startGitHub({ repository, ...githubOptions });
  const onLinear = (column) => (column === 'Ready' ? 'Todo' : column);
  return {
    linear,
    github,
    settings: {
      tracker: {
        kind: 'linear',
        provider: { team: 'ENG', endpoint: linear.url },
        columns: { ...BUILT_IN_COLUMNS, ready: 'Todo' },
      },
      repo: { url: github.cloneUrl, forge: { kind: 'github', repo: github.repo, api_url: github.apiUrl } },
    },
    env: { LINEAR_API_KEY: linear.apiKey, GITHUB_TOKEN: github.token },
    file: async (fields) => linear.createIssue({ ...fields, column: onLinear(fields.column) }).identifier,
    move: async (identifier, column, options) => linear.move(identifier, onLinear(column), options),
    edit: async (identifier, fields) => linear.edit(identifier, fields),
    comment: async (identifier, body, options) => linear.comment(identifier, body, options),
    async card(identifier) {
      const { column, links, comments } = linear.issue(identifier);
      return {
        column: column === 'Todo' ? 'Ready' : column,
        links,
        comments: comments.map(({ body, byApi, reactions }) => ({
          body,
          byDrover: byApi,
          received: reactions.length > 0,
        })),
      };
    },
    ...githubPulls(github, api),
  };
}
