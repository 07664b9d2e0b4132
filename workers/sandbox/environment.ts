import type { SecretRef, Secrets } from '../../core/settings.ts';
import type { Machine } from './machine.ts';

/** What a tool means by these is in the sandbox, so it does not ask the gateway. */
export const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

/** Nobody is there to page, edit or answer. */
const NON_INTERACTIVE = {
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GH_PAGER: 'cat',
  MANPAGER: 'cat',
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  PIP_PROGRESS_BAR: 'off',
  TQDM_DISABLE: '1',
  // Or any npm command would try the registry, and the agent would be told of a refusal that it did not cause.
  npm_config_update_notifier: 'false',
};

/** For the home folder, where a repository's own settings and `git -c` can still override it. */
export const GIT_CONFIG = '[user]\n\tname = Drover\n\temail = drover@localhost\n';

export function withSecrets(variables: Record<string, string | SecretRef>, secrets: Secrets): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables).map(([name, value]) => [
      name,
      typeof value === 'string' ? value : secrets.require(value),
    ]),
  );
}

/** What every command starts with. */
export function baseEnvironment(machine: Machine, proxyPort: number): Record<string, string> {
  const proxy = `http://127.0.0.1:${proxyPort}`;
  return {
    LANG: 'C.UTF-8',
    ...machine.env,
    ...NON_INTERACTIVE,
    HOME: machine.home,
    TMPDIR: machine.tmp,
    HTTP_PROXY: proxy,
    http_proxy: proxy,
    HTTPS_PROXY: proxy,
    https_proxy: proxy,
    NO_PROXY: LOOPBACK.join(),
    no_proxy: LOOPBACK.join(),
    NODE_USE_ENV_PROXY: '1',
    // These outrank a proxy that a project's own settings name, which could not be reached from here.
    npm_config_proxy: proxy,
    npm_config_https_proxy: proxy,
    YARN_HTTP_PROXY: proxy,
    YARN_HTTPS_PROXY: proxy,
  };
}

/**
 * Java reads no proxy variable, and Maven reads Java's properties only when told to. These do not go in
 * `JAVA_TOOL_OPTIONS`, which every Java program would announce on its standard error. Options in `env` win.
 */
export function withJavaOptions(
  env: Record<string, string>,
  proxyPort: number,
  more: string[],
): Record<string, string> {
  const options = [
    ...['http', 'https'].flatMap((scheme) => [`-D${scheme}.proxyHost=127.0.0.1`, `-D${scheme}.proxyPort=${proxyPort}`]),
    '-Daether.connector.http.useSystemProperties=true',
    ...more,
  ];
  const joined = (name: string) => [...options, env[name] ?? ''].join(' ').trim();
  return { ...env, MAVEN_OPTS: joined('MAVEN_OPTS'), GRADLE_OPTS: joined('GRADLE_OPTS') };
}
