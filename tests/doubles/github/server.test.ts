import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { createRepository, git, writeFiles } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { describeRoute } from './openapi.ts';
import { startGitHub } from './server.ts';

async function start() {
  const repository = createRepository();
  const github = await startGitHub({ repository });
  const send = (method, path, body) =>
    fetch(`${github.apiUrl}${path}`, {
      method,
      headers: { authorization: `Bearer ${github.token}` },
      body: JSON.stringify(body),
    });
  return { repository, github, send };
}

describe("GitHub's OpenAPI", () => {
  it.each([
    [200, { number: 1, state: 'open', body: null, user: { login: 'a' } }, []],
    [200, { state: 'merged' }, ['200.state cannot be "merged"']],
    [200, { number: '1' }, ['200.number cannot be "1"']],
    [200, { title: null }, ['200.title cannot be null']],
    [200, { requested_reviewers: [{ username: 'a' }] }, ['200.requested_reviewers[0].username does not exist']],
    [201, {}, ['never answers 201']],
    [404, { error: 'Not Found' }, ['404.error does not exist']],
  ])('judges the reply %i %j', (status, body, problems) => {
    const route = 'GET /repos/{owner}/{repo}/pulls/{pull_number}';
    expect(describeRoute(route).checkReply(status, body)).toEqual(problems.map((problem) => `${route} ${problem}`));
  });

  it('knows no route that GitHub lacks', () => {
    expect(() => describeRoute('DELETE /repos/{owner}/{repo}/pulls')).toThrow('GitHub has no route');
  });
});

describe('the GitHub double', () => {
  it.each([
    ['GET', '/repos/acme/app/wiki', undefined, 'no route for GET /repos/acme/app/wiki'],
    ['GET', '/repos/acme/app/pulls?state=merged', undefined, 'query.state cannot be "merged"'],
    ['POST', '/repos/acme/app/pulls', { head: 'a' }, 'body.base is missing'],
    ['PATCH', '/repos/acme/app/pulls/1', { draft: false }, 'body.draft does not exist'],
    ['PUT', '/repos/acme/app/pulls/1/merge', { merge_method: 'octopus' }, 'merge_method cannot be "octopus"'],
    ['POST', '/graphql', { query: '{ viewer { logon } }' }, 'Cannot query field "logon"'],
    ['POST', '/graphql', { query: '{ viewer { bio } }' }, 'has no User.bio'],
    ['POST', '/graphql', { query: '{ viewer { issues(first: 101) { totalCount } } }' }, 'from 1 to 100'],
  ])('objects to %s %s %j', async (method, path, body, objection) => {
    const { github, send } = await start();
    await send(method, path, body);
    expect(github.violations.splice(0)).toEqual([expect.stringContaining(objection)]);
  });

  it.fails('fails a test that leaves an objection standing', async () => {
    const { send } = await start();
    await send('GET', '/nowhere');
  });

  it('charges for each connection as often as it could be fetched', async () => {
    const { github, send } = await start();
    const reviews = 'reviews(first: 50) { nodes { comments(first: 60) { totalCount } } }';
    const query = `{ repository(owner: "no", name: "such") { pullRequests(first: 100) { nodes { ${reviews} } } } }`;
    await send('POST', '/graphql', { query });
    expect(github.graphqlPoints).toBe(Math.round((1 + 100 + 100 * 50) / 100));
  });

  it('serves the repository to git, given the token', async () => {
    const { github, repository } = await start();
    const clone = scratchDir();
    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_TERMINAL_PROMPT: '0' };
    // The double runs in this process, so git must not block it.
    const remoteGit = (...args) => promisify(execFile)('git', args, { cwd: clone, env });
    const urlWith = (token) => github.cloneUrl.replace('//', `//x-access-token:${token}@`);
    await expect(remoteGit('clone', urlWith('wrong'), '.')).rejects.toThrow('Authentication failed');

    await remoteGit('clone', urlWith(github.token), '.');
    writeFiles(clone, { 'README.md': 'Changed\n' });
    git(clone, 'commit', '--all', '--message', 'Change');
    await remoteGit('push', 'origin', 'HEAD:refs/heads/work');
    expect(repository.read('work', 'README.md')).toBe('Changed');
  });
});
