import type { Machine } from './machine.ts';

const LOOPBACK = 'localhost,127.0.0.1,::1';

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
};

/** For the home folder, where a repository's own settings and `git -c` can still override it. */
export const GIT_CONFIG = '[user]\n\tname = Drover\n\temail = drover@localhost\n';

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
    NO_PROXY: LOOPBACK,
    no_proxy: LOOPBACK,
    NODE_USE_ENV_PROXY: '1',
  };
}
