import { randomBytes } from 'node:crypto';
import { BUILT_IN_COLUMN_NAMES } from '../../core/issue.ts';
import { git } from './repository.ts';

/**
 * A new, empty repository called `app` on the server of `useGitea`, in an organization of its own, to which `drover`
 * and `reviewer` can write. `as(login)` calls the API as that person, with paths under the repository. `host`
 * moves a `createRepository()` there.
 */
export async function createGiteaRepository(gitea, { isPrivate = false } = {}) {
  const org = `org-${randomBytes(4).toString('hex')}`;
  const repo = `${org}/app`;
  const as = (login) => (method, path, body) => gitea.call(login, method, `/repos/${repo}${path}`, body);
  await gitea.call('owner', 'POST', '/orgs', { username: org });
  await gitea.call('owner', 'POST', `/orgs/${org}/repos`, { name: 'app', private: isPrivate, default_branch: 'main' });
  for (const login of ['drover', 'reviewer'])
    await as('owner')('PUT', `/collaborators/${login}`, { permission: 'write' });
  const cloneUrl = `${gitea.url}/${repo}.git`;
  const host = (repository) => mirrorIn(repository, cloneUrl, gitea.password);
  return { org, repo, as, cloneUrl, host };
}

/** From now on the repository's verbs read what is at `url`, and its commits are pushed there. */
function mirrorIn(repository, url, password) {
  const signedIn = [
    '-c',
    `http.extraHeader=Authorization: Basic ${btoa(`owner:${password}`)}`,
    '-c',
    'protocol.version=0',
  ];
  const { path, commit, ...local } = repository;
  const push = (branch) => git(path, ...signedIn, 'push', url, branch);
  const pull = () => git(path, ...signedIn, 'fetch', '--prune', '--no-tags', url, '+refs/heads/*:refs/heads/*');
  const fresh =
    (verb) =>
    (...args) => {
      pull();
      return verb(...args);
    };
  push(repository.base);
  for (const verb of ['branches', 'head', 'read', 'files']) repository[verb] = fresh(local[verb]);
  repository.commit = fresh((branch, ...rest) => {
    const sha = commit(branch, ...rest);
    push(branch);
    return sha;
  });
  return Object.defineProperty(repository, 'path', { get: fresh(() => path) });
}

const EVENTS = { approve: 'APPROVED', request_changes: 'REQUEST_CHANGES', comment: 'COMMENT', draft: 'PENDING' };

/** A comment of Drover's as people see it, without its hidden first line. */
export const shown = (body) => body.replace(/^<!--.*-->\n+/, '');

/** What people see of a repository's pull requests, and do to them. */
export function giteaPulls({ as }) {
  const get = (path) => as('owner')('GET', path);

  async function inlineComments(number) {
    const reviews = [];
    for (let page = 1, found = [null]; found.length > 0; page++) {
      found = await get(`/pulls/${number}/reviews?page=${page}`);
      reviews.push(...found.filter(({ state }) => state !== 'PENDING'));
    }
    const lists = await Promise.all(reviews.map(({ id }) => get(`/pulls/${number}/reviews/${id}/comments`)));
    return lists.flat().sort((a, b) => a.id - b.id);
  }

  return {
    body: async (number) => (await get(`/pulls/${number}`)).body,
    review: (number, { verdict, body, comments = [], by = 'reviewer' }) =>
      as(by)('POST', `/pulls/${number}/reviews`, {
        event: EVENTS[verdict],
        body,
        comments: comments.map(({ path, line, body }) => ({ path, new_position: line, body })),
      }),
    /** Drover's, each with the first comment on its line as its thread. */
    async replies(number) {
      const inline = await inlineComments(number);
      const threadOf = ({ path, position }) => inline.find((each) => each.path === path && each.position === position);
      return [...inline, ...(await get(`/issues/${number}/comments`))]
        .filter(({ user }) => user.login === 'drover')
        .map((comment) => ({ thread: comment.path ? String(threadOf(comment).id) : null, body: shown(comment.body) }));
    },
  };
}

const CLOSED_COLUMNS = ['Done', 'Canceled'];
const OPEN_COLUMNS = BUILT_IN_COLUMN_NAMES.filter((name) => !['Backlog', ...CLOSED_COLUMNS].includes(name));

/**
 * What people see of a repository's issues, and do to them, with the built-in board's columns as labels. Issues are
 * named by identifier, and `by` is `reviewer` unless it is given.
 */
export function giteaIssues({ as, org }) {
  const numberOf = (identifier) => Number(identifier.split('-').at(-1));
  const pathOf = (identifier) => `/issues/${numberOf(identifier)}`;
  const get = (path) => as('owner')('GET', path);

  async function labelId(name) {
    for (let page = 1, found = [null]; found.length > 0; page++) {
      found = await get(`/labels?page=${page}`);
      const label = found.find((each) => each.name === name);
      if (label) return label.id;
    }
    return (await as('owner')('POST', '/labels', { name, color: '#cccccc' })).id;
  }

  async function label(identifier, name, by = 'reviewer') {
    await as(by)('POST', `${pathOf(identifier)}/labels`, { labels: [await labelId(name)] });
  }

  const edit = (identifier, { title, description, state }, by = 'reviewer') =>
    as(by)('PATCH', pathOf(identifier), { title, body: description, state });

  async function move(identifier, column) {
    const { labels, state } = await get(pathOf(identifier));
    if ([...OPEN_COLUMNS, 'Canceled'].includes(column)) await label(identifier, column);
    for (const { id, name } of labels) {
      if (OPEN_COLUMNS.includes(name) && name !== column)
        await as('reviewer')('DELETE', `${pathOf(identifier)}/labels/${id}`);
    }
    const wanted = CLOSED_COLUMNS.includes(column) ? 'closed' : 'open';
    if (state !== wanted) await edit(identifier, { state: wanted });
  }

  return {
    label,
    edit,
    move,
    async create({ title, description, column, labels = [], priority, blockedBy = [], by = 'reviewer' }) {
      const { number, repository } = await as(by)('POST', '/issues', { title, body: description });
      const identifier = `app-${number}`;
      for (const blocker of blockedBy) {
        await as('reviewer')('POST', `/issues/${number}/dependencies`, {
          owner: org,
          repo: 'app',
          index: numberOf(blocker),
        });
      }
      for (const name of [...labels, ...(priority ? [`P${priority - 1}`] : [])]) await label(identifier, name);
      if (column) await move(identifier, column);
      return { id: `gitea-${repository.id}-${number}`, identifier, number };
    },
    comment: async (identifier, body, by = 'reviewer') =>
      String((await as(by)('POST', `${pathOf(identifier)}/comments`, { body })).id),
    async card(identifier) {
      const { state, labels } = await get(pathOf(identifier));
      const names = labels.map(({ name }) => name);
      const closedColumn = names.includes('Canceled') ? 'Canceled' : 'Done';
      const column =
        state === 'closed' ? closedColumn : names.filter((name) => OPEN_COLUMNS.includes(name)).join(' and ');
      const comments = [];
      for (const { id, user, body } of await get(`${pathOf(identifier)}/comments`)) {
        const byDrover = user.login === 'drover';
        const received = !byDrover && (await get(`/issues/comments/${id}/reactions`))?.length > 0;
        comments.push({ body: byDrover ? shown(body) : body, byDrover, received });
      }
      return { column: column || 'open', labels: names, links: [], comments };
    },
  };
}
