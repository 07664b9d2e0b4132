import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchDir } from './scratch.ts';

const PLAIN_GIT = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', GIT_DEFAULT_REF_FORMAT: 'files' };

/** Runs git as a person with no git settings of their own, and returns its trimmed output. */
export function git(cwd, ...args) {
  const env = { ...process.env, ...PLAIN_GIT };
  const settings = ['user.name=Test', 'user.email=test@example.com', 'maintenance.auto=false'];
  return execFileSync('git', [...settings.flatMap((each) => ['-c', each]), ...args], {
    cwd,
    env,
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim();
}

/** Writes `{ path: content }` under `dir`. Null content deletes the file. */
export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    if (content === null) rmSync(join(dir, path));
    else writeFileSync(join(dir, path), content);
  }
}

/** The first commit of a bare repository, in two processes where a clone and a push take eighteen. */
function commitInPlace(path, files, message) {
  const tree = scratchDir();
  writeFiles(tree, files);
  const inTree = (...args) =>
    git(tree, `--git-dir=${path}`, '--work-tree=.', '-c', 'core.logAllRefUpdates=false', ...args);
  inTree('add', '--all', '--force');
  inTree('commit', '--quiet', '--message', message);
  for (const leftover of ['index', 'COMMIT_EDITMSG']) rmSync(join(path, leftover));
}

/** A bare repository whose one commit holds `files`, and the things that a person does to it. */
export function createRepository(files = { 'README.md': '# App\n' }, { base = 'main', message = 'Start' } = {}) {
  const path = join(scratchDir(), 'app.git');
  git(dirname(path), 'init', '--bare', '--template=', `--initial-branch=${base}`, path);
  mkdirSync(join(path, 'hooks'));
  commitInPlace(path, files, message);
  const branches = () =>
    git(path, 'for-each-ref', '--format=%(refname:short)', 'refs/heads').split('\n').filter(Boolean);

  /** Pushes a commit to `branch`, which starts from the base if it is new, and returns its id. */
  function commit(branch, changes, subject = 'Change files') {
    const clone = scratchDir();
    git(clone, 'clone', '--template=', path, '.');
    git(clone, 'checkout', ...(branches().includes(branch) ? [branch] : ['-B', branch]));
    writeFiles(clone, changes);
    git(clone, 'add', '--all', '--force');
    git(clone, 'commit', '--message', subject);
    git(clone, 'push', 'origin', branch);
    return git(clone, 'rev-parse', 'HEAD');
  }

  return {
    path,
    base,
    commit,
    branches,
    head: (branch) => git(path, 'rev-parse', `refs/heads/${branch}`),
    read: (branch, file) => git(path, 'show', `${branch}:${file}`),
    files: (branch) => git(path, 'ls-tree', '-r', '--name-only', branch).split('\n'),
  };
}
