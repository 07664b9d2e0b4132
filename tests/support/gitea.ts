import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  chmodSync,
  chownSync,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { freePort } from './free-port.ts';
import { hasPrograms } from './programs.ts';
import { until } from './until.ts';

export const hasGitea = hasPrograms('gitea');

/** Who has an account. `owner` administers the server, and `stranger` is given no access to any repository. */
const PEOPLE = ['owner', 'drover', 'reviewer', 'stranger'];
const PASSWORD = 'password-of-the-test';
const NOBODY = { uid: 65534, gid: 65534 };

/** Few enough that ordinary tests cross the edge of a page, and fewer than any client would ask for. */
export const MOST_ITEMS = 5;

const settingsFor = (dir, port, url) => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
LOCAL_ROOT_URL = ${url}/
USE_SUB_URL_PATH = true
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = ${dir}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[repository]
ROOT = ${dir}/repositories
DEFAULT_REPO_UNITS = repo.code,repo.issues,repo.pulls
[git.config]
core.hooksPath = ${dir}/hooks
core.fsync = none
receive.autogc = false
maintenance.auto = false
[api]
MAX_RESPONSE_ITEMS = ${MOST_ITEMS}
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$16
[oauth2]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[webhook]
ALLOWED_HOST_LIST = loopback
[log]
LEVEL = Warn
`;

/**
 * One real Gitea on loopback for the tests of the suite that calls this, installed under a sub-path. The object that
 * it returns is filled in before they run.
 */
export function useGitea() {
  const gitea = {};
  let dir = null;
  let server = null;

  beforeAll(async () => {
    dir = realpathSync(mkdtempSync(join(tmpdir(), 'drover-gitea-')));
    const port = await freePort();
    const url = `http://127.0.0.1:${port}/git`;
    const { program, options } = install(dir, settingsFor(dir, port, url));
    const run = (...args) => execFileSync(program, args, { ...options, stdio: 'pipe' });
    run('migrate');
    const owner = ['--username', 'owner', '--email', 'owner@example.com', '--password', PASSWORD];
    run('admin', 'user', 'create', '--admin', '--must-change-password=false', ...owner);

    let log = '';
    server = spawn(program, ['web'], options);
    for (const output of [server.stdout, server.stderr]) output.on('data', (text) => (log += text));
    await until(async () => server.exitCode !== null || (await fetch(`${url}/api/healthz`)).ok);
    if (server.exitCode !== null) throw new Error(`Gitea did not start: ${log}`);
    Object.assign(gitea, { url, apiUrl: `${url}/api/v1`, dir, run }, await enrol(url));
  });

  afterAll(async () => {
    if (server?.kill('SIGKILL')) await once(server, 'exit');
    if (dir) rmSync(dir, { recursive: true, force: true, maxRetries: 10 });
  });
  return gitea;
}

/** Gitea refuses to run as root, and whoever runs it instead may be unable to reach the program where it is. */
function install(dir, settings) {
  const found = execFileSync('sh', ['-c', 'command -v gitea'], { encoding: 'utf8' }).trim();
  const isRoot = userInfo().uid === 0;
  const program = isRoot ? join(dir, 'gitea') : found;
  const file = join(dir, 'conf', 'app.ini');
  mkdirSync(join(dir, 'conf'));
  writeFileSync(file, settings);
  writeHooks(join(dir, 'hooks'), program, file);
  if (isRoot) {
    copyFileSync(found, program);
    chmodSync(program, 0o755);
    for (const path of [dir, file]) chownSync(path, NOBODY.uid, NOBODY.gid);
  }
  const USER = isRoot ? 'nobody' : userInfo().username;
  const env = {
    PATH: process.env.PATH,
    HOME: dir,
    USER,
    GITEA_WORK_DIR: dir,
    GITEA_CUSTOM: dir,
    GOGC: '400',
    GOMAXPROCS: '1',
  };
  return { program, options: { cwd: dir, env, ...(isRoot && NOBODY) } };
}

/**
 * Gitea's own hooks start its large program three times for each push. These leave out the starts that do nothing here:
 * those of the `update` hook, those for the pushes that Gitea makes to itself, and the vetting of a test's own pushes.
 */
function writeHooks(dir, program, settingsFile) {
  const isInternal = '[ "$GITEA_INTERNAL_PUSH" = true ]';
  const isSetUp = '[ "$GITEA_PUSHER_NAME" = owner ] && [ "$((GITEA_PR_ID))" = 0 ]';
  mkdirSync(dir);
  for (const [name, unless] of [
    ['pre-receive', `${isInternal} || { ${isSetUp}; }`],
    ['post-receive', isInternal],
  ]) {
    const call = `GOGC=off exec '${program}' hook --config='${settingsFile}' ${name}`;
    writeFileSync(join(dir, name), `#!/bin/sh\n${unless} || ${call}\n`, { mode: 0o755 });
  }
}

async function enrol(url) {
  /** Calls the API as a person, and throws unless that succeeds. */
  async function call(login, method, path, body) {
    const isForm = body instanceof FormData;
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: {
        authorization: `Basic ${btoa(`${login}:${PASSWORD}`)}`,
        ...(!isForm && { 'content-type': 'application/json' }),
      },
      body: isForm ? body : JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : null;
  }
  for (const username of PEOPLE.slice(1)) {
    const account = { username, email: `${username}@example.com`, password: PASSWORD, must_change_password: false };
    await call('owner', 'POST', '/admin/users', account);
  }
  const tokenFor = async (login, scopes = ['write:issue', 'write:repository', 'read:user']) =>
    (await call(login, 'POST', `/users/${login}/tokens`, { name: randomUUID(), scopes })).sha1;
  return { call, tokenFor, token: await tokenFor('drover'), password: PASSWORD };
}
