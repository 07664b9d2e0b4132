import semver from 'semver';
import type { Files } from './toolchain.ts';

/** What the first of these one-line files says, or else the tool's line in `.tool-versions`. */
export function pinnedVersion(files: Files, paths: string[], tool: string): string | undefined {
  const lines = paths.flatMap((path) => files.read(path).split('\n')).map((line) => line.replace(/#.*/, '').trim());
  return lines.find(Boolean) ?? new RegExp(`^${tool}\\s+(\\S+)`, 'm').exec(files.read('.tool-versions'))?.[1];
}

/** `20.11` for `v20.11`, and nothing for what is not a plain version. */
export function numberIn(version: string | undefined): string | undefined {
  return /^v?(\d+(?:\.\d+){0,2})(?:\.x)*$/.exec(version ?? '')?.[1];
}

/** The first of the `preferred` image tags whose newest release is in the range, or else the range's own oldest. */
export function tagWithin(range: string, preferred: readonly string[]): string | undefined {
  const oldest = semver.validRange(range) && semver.minVersion(range);
  if (!oldest) return undefined;
  const { major, minor, version } = oldest;
  const depth = preferred[0]?.split('.').length ?? 1;
  const own = [`${major}`, `${major}.${minor}`, version].slice(depth - 1);
  const newestOf = (tag: string) => [...tag.split('.'), '999', '999'].slice(0, 3).join('.');
  return [...preferred, ...own].find((tag) => semver.satisfies(newestOf(tag), range));
}
