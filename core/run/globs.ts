import picomatch from 'picomatch';

/** Without the flag, a line break in a file's name would take it out of every `**`. */
const MATCHING = { dot: true, flags: 's' };

function fromTop(glob: string): string {
  // As in .gitignore. Whoever guards `*.pem` does not mean only those at the top.
  if (/^\*[^/*][^/]*$/.test(glob)) return `**/${glob}`;
  return glob.replace(/^\/+|\/+$/g, '') || '**';
}

/** A glob starts at the top of the repository, with or without a slash, and covers all that is in a folder it names. */
export function matcher(globs: readonly string[]): (path: string) => boolean {
  const isMatch = picomatch(
    globs.map(fromTop).flatMap((glob) => [glob, `${glob}/**`]),
    MATCHING,
  );
  return (path) => isMatch(path);
}

/** Matches the folders on the way to what a glob covers. Any folder at all is on the way to a `**`, so none counts. */
export function aboveMatcher(glob: string): (path: string) => boolean {
  const { parts = [] } = picomatch.scan(fromTop(glob), { parts: true });
  const folders = parts
    .slice(0, -1)
    .flatMap((part, index) => (part === '**' || part === '' ? [] : parts.slice(0, index + 1).join('/')));
  const isMatch = picomatch(folders, MATCHING);
  return (path) => path === '' || isMatch(path);
}
