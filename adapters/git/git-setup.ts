import { Misconfiguration } from '../../core/errors.ts';
import type { GitLogin } from '../../core/ports/git.ts';
import type { GitCall } from './git-process.ts';

/** What git is told, besides its arguments. */
export type GitSetup = Pick<GitCall, 'config' | 'env'>;

// Most of a mirror's objects have no ref, so git's own collection would take them for garbage.
const ALWAYS = ['gc.auto=0', 'maintenance.auto=false', 'core.hooksPath=/dev/null', 'core.fsmonitor='];

/** The `GIT_` variables that say how to reach a server. The others would point git at the wrong files, or trace it. */
const CONNECTION_VARIABLES =
  /^GIT_(EXEC_PATH$|ALLOW_PROTOCOL$|SSH|SSL_|PROXY_|HTTP_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_))/;

const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
};

const TRANSFER_CONFIG = [
  'protocol.version=2',
  'protocol.ext.allow=never',
  // A pack arrives whole or not at all, where loose objects could leave a commit without its files.
  'fetch.unpackLimit=1',
  'fetch.fsckObjects=false',
  'fetch.writeCommitGraph=false',
  'fetch.bundleURI=',
  'push.pushOption=',
  'push.negotiate=false',
  'push.useForceIfIncludes=false',
  'http.lowSpeedLimit=1',
  'http.lowSpeedTime=120',
  // At its default of 0, git 2.56 repeats a request without pause or end if a 429 follows the login. At 1 it gives up.
  'http.maxRetries=1',
  'color.push=never',
  'color.remote=never',
  'color.transport=never',
];

/** With `$DROVER_GIT_REFUSED`, the path of a file to mark it in, a login that was refused is not given again. */
const LOGIN_HELPER = String.raw`!f() { test "$1" != erase || test -z "$DROVER_GIT_REFUSED" || : >"$DROVER_GIT_REFUSED"; test "$1" != get || test -e "$DROVER_GIT_REFUSED" || printf 'username=%s\npassword=%s\n' "$DROVER_GIT_USERNAME" "$DROVER_GIT_PASSWORD"; }; f`;

/** For work on this machine alone. None of the user's settings apply, so the result is the same everywhere. */
export function isolatedSetup(): GitSetup {
  return {
    config: [...ALWAYS, 'core.attributesFile=/dev/null', 'core.excludesFile=/dev/null', 'core.quotePath=false'],
    env: {
      ...inheritedEnvironment(/^GIT_EXEC_PATH$/),
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_ATTR_NOSYSTEM: '1',
      GIT_LITERAL_PATHSPECS: '1',
      GIT_DEFAULT_REF_FORMAT: 'files',
      GIT_DEFAULT_HASH: 'sha1',
    },
  };
}

/** For talking to a remote. The user's ways of connecting apply, and their preferences are overridden. */
export function transferSetup(url: string, login: GitLogin | null): GitSetup {
  const config = [...ALWAYS, ...TRANSFER_CONFIG];
  const env = { ...inheritedEnvironment(CONNECTION_VARIABLES), ...NO_PROMPTS };
  if (login === null || !/^https?:\/\//i.test(url)) return { config, env };

  if (/[\0\r\n]/.test(login.username + login.password)) {
    throw new Misconfiguration(
      `The login for ${url} holds a line break or a null character.`,
      'Set the token again, on one line.',
    );
  }
  return {
    // The empty value drops the user's helpers, which would store the login. Ours answers for one server only,
    // so a renamed repository is followed and a redirect elsewhere gets nothing.
    config: [...config, 'credential.helper=', `credential.${new URL(url).origin}.helper=${LOGIN_HELPER}`],
    env: { ...env, DROVER_GIT_USERNAME: login.username, DROVER_GIT_PASSWORD: login.password },
  };
}

/** A server may echo what it was sent, and git passes that on. */
export function withoutLogin(text: string, login: GitLogin | null): string {
  if (login === null) return text;
  const secret = login.password || login.username;
  const header = Buffer.from(`${login.username}:${login.password}`).toString('base64');
  return [header, encodeURIComponent(secret), secret]
    .filter((form) => form !== '')
    .reduce((rest, form) => rest.replaceAll(form, '[redacted]'), text);
}

function inheritedEnvironment(keptGitVariables: RegExp): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_') || keptGitVariables.test(name));
  // Failures are told apart by their wording.
  return { ...Object.fromEntries(kept), LC_ALL: 'C', LANGUAGE: 'C' };
}
