import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export interface Remote {
  /** A git URL with no credentials in it, or an absolute path. */
  url: string;
  /** The URL as written, when that held credentials. */
  withLogin: URL | null;
  /** Where the server's web pages would be. Null for a path. */
  host: string | null;
  /** `owner/name`, when the URL's path has that form. */
  repo: string | null;
}

/** A problem never quotes the URL, which may hold a password. */
type Parsed = Remote | { problem: string };

const STARTS_WITH_DASH = {
  problem: 'A URL or host cannot start with "-". For a folder of that name, start with "./".',
};

/** Reads the three forms that git takes: `scheme://host/path`, `user@host:path`, and a path. */
export function parseRemote(written: string, folder: string): Parsed {
  if (written.startsWith('-')) return STARTS_WITH_DASH;
  if (/^[\w+.-]*::/.test(written)) {
    return {
      problem: "Git's ext:: and other helper transports run programs, and are not allowed. Use a URL or a path.",
    };
  }
  if (/^(www\.)?github\.com\//i.test(written)) return { problem: 'Start this URL with https://.' };
  if (/^[a-z][\w+.-]*:\/\//i.test(written)) return parseUrl(written);
  if (/^[^/@]+:[^/]*@/.test(written)) return { problem: 'A URL with a password must start with https://.' };

  const [, host, path = ''] = /^(?:[^/@]+@)?([^/:]+):(.*)$/.exec(written) ?? [];
  if (host?.startsWith('-')) return STARTS_WITH_DASH;
  if (host !== undefined) return { url: written, withLogin: null, host: host.toLowerCase(), repo: repoIn(path) };

  const expanded = /^~(\/|$)/.test(written) ? join(homedir(), written.slice(1)) : written;
  return { url: resolve(folder, expanded), withLogin: null, host: null, repo: null };
}

function parseUrl(written: string): Parsed {
  // An unencoded one of these ends the host early, and leaves part of the password where it would be stored.
  if (!URL.canParse(written) || /^https?:\/\/[^/@]*:[^@]*[/?#][^@]*@/i.test(written)) {
    return { problem: 'This is not a valid URL. Percent-encode any / ? or # in its password.' };
  }
  const url = new URL(written);
  if (url.hostname.startsWith('-')) return STARTS_WITH_DASH;
  const repo = url.hostname === '' ? null : repoIn(url.pathname);
  if (url.protocol !== 'https:' && url.protocol !== 'http:') {
    if (url.password !== '') return { problem: 'A URL with a password must start with https://.' };
    return { url: written, withLogin: null, host: url.hostname.toLowerCase() || null, repo };
  }
  if ([url.username, url.password].some((part) => /^\$(%7B)?[A-Z_][A-Z\d_]*(%7D)?$/.test(part))) {
    return {
      problem: 'A variable is read only when it is the whole value. Put the whole URL in one, or set forge.token.',
    };
  }
  const withLogin = url.username + url.password === '' ? null : url;
  return { url: url.origin + url.pathname, withLogin, host: url.host, repo };
}

function repoIn(path: string): string | null {
  return /^\/?([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(path)?.[1] ?? null;
}
