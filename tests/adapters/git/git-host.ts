import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { serveGit } from '../../doubles/github/smart-http.ts';
import { git } from '../../support/repository.ts';
import { cloneOf } from './fixtures.ts';
import { LOGIN, listen } from './http-remote.ts';

export const LFS_ATTRIBUTES = { '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' };

export const oidOf = (content) => createHash('sha256').update(content).digest('hex');

export const pointerTo = (content) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${oidOf(content)}\nsize ${Buffer.byteLength(content)}\n`;

export const lfsPath = (repository, oid) => join(repository.path, 'lfs/objects', oid.slice(0, 2), oid.slice(2, 4), oid);

/** Gives a repository an LFS object, and returns the pointer to commit. */
export function storeInLfs(repository, content) {
  const path = lfsPath(repository, oidOf(content));
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return pointerTo(content);
}

/** Pushes a commit that makes `path` a submodule at `commit`. `more` are further keys for `.gitmodules`. */
export function setSubmodule(repository, path, url, commit, { branch = 'main', more = {} } = {}) {
  const clone = cloneOf(repository);
  git(clone, 'checkout', ...(repository.branches().includes(branch) ? [branch] : ['-b', branch]));
  for (const [key, value] of Object.entries({ path, url, ...more })) {
    git(clone, 'config', '--file', '.gitmodules', '--', `submodule.${path}.${key}`, value);
  }
  git(clone, 'add', '.gitmodules');
  git(clone, 'update-index', '--add', '--cacheinfo', `160000,${commit},${path}`);
  git(clone, 'commit', '--message', `Set ${path}`);
  git(clone, 'push', 'origin', branch);
  return git(clone, 'rev-parse', 'HEAD');
}

/**
 * Serves `{ name: repository }` at `/acme/NAME.git`, with Git LFS, to those who give `LOGIN`. `logins` has every
 * authorization that it was sent, and LFS requests get `lfsStatus` while that is set.
 */
export async function serveGitHost(repositories) {
  const authorization = `Basic ${Buffer.from(`${LOGIN.username}:${LOGIN.password}`).toString('base64')}`;
  const host = { authorization, logins: [], lfsStatus: null };

  const { origin } = await listen(async (request, response) => {
    const { pathname, search } = new URL(request.url, origin);
    const [, name, path] = /^\/acme\/(\w+)\.git(\/.*)/.exec(pathname) ?? [];
    const [repository, body] = [repositories[name], await buffer(request)];
    if (request.headers.authorization) host.logins.push(request.headers.authorization);
    if (request.headers.authorization !== authorization) {
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    }
    if (!repository) return response.writeHead(404).end();
    if (!path.startsWith('/info/lfs/')) {
      const query = search.slice(1);
      return serveGit({ request, response, body, repositoryPath: repository.path, path, query, token: LOGIN.password });
    }
    if (host.lfsStatus) return response.writeHead(host.lfsStatus).end();
    const oid = path.split('/').at(-1);
    if (request.method === 'GET') return response.end(readFileSync(lfsPath(repository, oid)));
    if (request.method === 'PUT') return response.end(storeInLfs(repository, body));

    const { operation, objects } = JSON.parse(body);
    const answers = objects.map((object) => {
      const actions = {
        [operation]: {
          href: `${origin}/acme/${name}.git/info/lfs/${object.oid}`,
          header: { Authorization: authorization },
        },
      };
      const isHere = existsSync(lfsPath(repository, object.oid));
      if (operation === 'upload') return isHere ? object : { ...object, actions };
      return isHere ? { ...object, actions } : { ...object, error: { code: 404, message: 'Object does not exist' } };
    });
    response.writeHead(200, { 'content-type': 'application/vnd.git-lfs+json' });
    response.end(JSON.stringify({ objects: answers }));
  });
  return Object.assign(host, { origin, urlOf: (name) => `${origin}/acme/${name}.git` });
}
