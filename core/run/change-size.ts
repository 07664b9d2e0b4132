import { count } from '../text/format.ts';

const MIB = 2 ** 20;
const LIMITS = { fileMib: 50, changeMib: 200, files: 20_000 };

/** How a change is over the limits on its size, if it is. */
export function oversize(files: readonly { path: string; size: number }[]): string[] {
  const over = (what: string, bytes: number, limit: number) =>
    bytes > limit * MIB ? [`${what} takes ${Math.ceil(bytes / MIB)} MiB, and the limit is ${limit} MiB.`] : [];
  const total = files.reduce((sum, { size }) => sum + size, 0);
  return [
    ...files.flatMap(({ path, size }) => over(path, size, LIMITS.fileMib)),
    ...over('The whole change', total, LIMITS.changeMib),
    ...(files.length > LIMITS.files
      ? [`It has ${count(files.length)} files, and the limit is ${count(LIMITS.files)}.`]
      : []),
  ];
}
