import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { beforeEach, describe, expect, it } from 'vitest';
import { runGit } from '../../../adapters/git/git-process.ts';
import { Misconfiguration, Outage, Refusal } from '../../../core/errors.ts';
import { hasPrograms } from '../../support/programs.ts';
import { createRepository } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { until } from '../../support/until.ts';
import { commitOn, failureOf, mirrorOf, setUserSettings, setVariables, writeScript } from './fixtures.ts';
import { LOGIN, listen, serveOverHttp } from './http-remote.ts';

beforeEach(() => {
  setUserSettings();
});

const answering = (status, text) => (_, response) =>
  response.writeHead(status, { 'content-type': 'text/plain' }).end(text);

describe('logging in', () => {
  it.skipIf(!hasPrograms('ps'))('fetches and pushes, leaving the login in no file and no argument', async () => {
    const home = setUserSettings({ 'credential.helper': 'store' });
    const repository = createRepository();
    const dir = scratchDir();
    let commandLines = '';
    const { url } = await serveOverHttp(repository, () => {
      commandLines += execFileSync('ps', ['-A', '-ww', '-o', 'args'], { encoding: 'utf8' })
        .split('\n')
        .filter((line) => line.includes(url));
    });
    const mirror = mirrorOf(url, { dir, login: LOGIN });

    const commit = await commitOn(mirror, (await mirror.fetch(['main']))[0]);
    expect(await mirror.push('work', commit, null)).toBe('pushed');
    expect(repository.head('work')).toBe(commit);

    const files = [dir, home].flatMap((top) => readdirSync(top, { recursive: true, withFileTypes: true }));
    const contents = files
      .filter((file) => file.isFile())
      .map((file) => readFileSync(join(file.parentPath, file.name)));
    expect(commandLines).toContain('push');
    expect(commandLines + contents.join()).not.toMatch(/s3cret|x-access-token/);
  });

  it("uses the user's own helper and rewritten addresses when there is no login", async () => {
    const repository = createRepository();
    const { url } = await serveOverHttp(repository);
    const answer = `cat <<'END'\nusername=${LOGIN.username}\npassword=${LOGIN.password}\nEND`;
    const alias = join(scratchDir(), 'alias');
    setUserSettings({ 'credential.helper': writeScript(join(scratchDir(), 'helper'), answer) });
    setVariables({ GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: `url.${url}.insteadOf`, GIT_CONFIG_VALUE_0: alias });
    expect(await mirrorOf(alias).fetch(['main'])).toEqual([repository.head('main')]);
  });

  it("goes through the user's proxy", async () => {
    const repository = createRepository();
    const proxy = await serveOverHttp(repository);
    const target = await listen(answering(503));
    setUserSettings({ 'http.proxy': proxy.origin });
    setVariables({ no_proxy: undefined, NO_PROXY: undefined });
    const mirror = mirrorOf(`${target.origin}/app.git`, { login: LOGIN });
    expect(await mirror.fetch(['main'])).toEqual([repository.head('main')]);
  });

  it('gives the login to no other server that it is sent on to', async () => {
    const other = await serveOverHttp(createRepository());
    const { origin } = await listen((request, response) => {
      response.writeHead(302, { location: other.origin + request.url }).end();
    });
    await expect(mirrorOf(`${origin}/app.git`, { login: LOGIN }).fetch(['main'])).rejects.toBeInstanceOf(Refusal);
    expect(other.requests).toEqual([]);
  });

  it.each([null, { ...LOGIN, password: 'wrong' }])('is refused, with no prompt, given %j', async (login) => {
    const { url } = await serveOverHttp(createRepository());
    const prompted = join(scratchDir(), 'prompted');
    const askpass = writeScript(join(scratchDir(), 'askpass'), `touch ${prompted}`);
    setUserSettings({ 'core.askPass': askpass });
    setVariables({ GIT_ASKPASS: askpass, SSH_ASKPASS: askpass });

    const error = await failureOf(mirrorOf(url, { login }).fetch(['main']));
    expect(error).toBeInstanceOf(Refusal);
    expect(error.message).toMatch(/login is missing or was not accepted/);
    expect(existsSync(prompted)).toBe(false);
  });

  it.each([403, 500])('keeps the login out of an error when a %i echoes it', async (status) => {
    const { url } = await serveOverHttp(createRepository(), (request, response) =>
      answering(status, `error: echo ${LOGIN.password} ${request.headers.authorization}`)(request, response),
    );
    const error = await failureOf(mirrorOf(url, { login: LOGIN }).fetch(['main']));
    expect(inspect(error)).toContain('echo [redacted] Basic [redacted]');
    expect(inspect(error)).not.toContain('s3cret');
  });

  it('refuses a token with a line break, without showing it', async () => {
    const { url } = await serveOverHttp(createRepository());
    const error = await failureOf(mirrorOf(url, { login: { username: 'a', password: 'b\ns3cret' } }).fetch(['main']));
    expect(error).toBeInstanceOf(Misconfiguration);
    expect(inspect(error)).not.toContain('s3cret');
  });
});

describe('over SSH', () => {
  const mirrorThrough = (script, path) => {
    setVariables({ GIT_SSH_COMMAND: writeScript(join(scratchDir(), 'ssh'), script), GIT_SSH_VARIANT: 'simple' });
    return mirrorOf(`git@127.0.0.1:${path}`);
  };

  it("runs the user's SSH command with their agent, and nowhere to prompt", async () => {
    const repository = createRepository();
    setVariables({ SSH_AUTH_SOCK: 'agent' });
    const script = `test "$SSH_AUTH_SOCK $SSH_ASKPASS_REQUIRE" = "agent never" && ! (: </dev/tty) 2>&- && exec sh -c "$2"`;
    expect(await mirrorThrough(script, repository.path).fetch(['main'])).toEqual([repository.head('main')]);
  });

  it.each([
    ['git@host: Permission denied (publickey).', Refusal, /login/],
    ['Host key verification failed.', Refusal, /host key/],
    ['ERROR: Repository not found.', Refusal, /no repository/],
    ['ssh: Could not resolve hostname host: Name or service not known', Outage, /resolve hostname/],
    ['ssh: connect to host host port 22: Connection timed out', Outage, /timed out/],
  ])('sorts "%s"', async (words, kind, message) => {
    const error = await failureOf(mirrorThrough(`echo '${words}' >&2; exit 255`, 'app.git').fetch(['main']));
    expect(error).toBeInstanceOf(kind);
    expect(error.message).toMatch(message);
  });
});

describe('failing', () => {
  it.each([
    [403, Refusal],
    [404, Refusal],
    [429, Outage],
    [500, Outage],
    [503, Outage],
  ])('sorts HTTP %i, on fetch and on push', async (status, kind) => {
    let isFailing = false;
    const { url } = await serveOverHttp(createRepository(), (...args) => isFailing && answering(status)(...args));
    const mirror = mirrorOf(url, { login: LOGIN });
    const [head] = await mirror.fetch(['main']);
    isFailing = true;
    await expect(mirror.fetch(['main'])).rejects.toBeInstanceOf(kind);
    await expect(mirror.push('work', head, null)).rejects.toBeInstanceOf(kind);
  });

  it('takes a refused connection for an outage', async () => {
    const { server, origin } = await listen(answering(200));
    await once(server.close(), 'close');
    await expect(mirrorOf(`${origin}/app.git`).fetch(['main'])).rejects.toBeInstanceOf(Outage);
  });

  it('refuses a path that holds no repository', async () => {
    const error = await failureOf(mirrorOf(join(scratchDir(), 'typo')).defaultBranch());
    expect(error).toBeInstanceOf(Refusal);
    expect(error.fix).toContain('repos[].url');
  });

  it('says so when git is not installed', async () => {
    setVariables({ PATH: scratchDir() });
    await expect(mirrorOf(scratchDir()).fetch(['main'])).rejects.toBeInstanceOf(Misconfiguration);
  });

  it('stops git and its children on abort', async () => {
    const sockets = [];
    const { origin } = await listen((request) => sockets.push(request.socket));
    const controller = new AbortController();
    const fetching = failureOf(mirrorOf(`${origin}/app.git`).fetch(['main'], controller.signal));
    const socket = await until(() => sockets[0]);

    controller.abort();
    expect(await fetching).toBe(controller.signal.reason);
    await until(() => socket.destroyed);
  });

  it('calls a missed deadline an outage', async () => {
    const { origin } = await listen(() => {});
    const call = { args: ['ls-remote', origin], config: [], env: process.env, service: 'The server', timeoutMs: 200 };
    const error = await failureOf(runGit(call));
    expect(error).toBeInstanceOf(Outage);
    expect(error.message).toBe('The server is unavailable: git ls-remote took over 0.2 s');
  });
});

it('makes one connection when nothing has moved, and two for any number of branches that have', async () => {
  const repository = createRepository();
  repository.commit('work', { 'a.txt': '1\n' });
  const { url, requests } = await serveOverHttp(repository);
  const mirror = mirrorOf(url, { login: LOGIN });
  const connections = () => requests.splice(0).filter((path) => path.includes('info/refs')).length;

  await mirror.fetch(['main', 'work', 'missing']);
  expect(connections()).toBe(2);
  await mirror.fetch(['main', 'work', 'missing']);
  expect(connections()).toBe(1);
});
