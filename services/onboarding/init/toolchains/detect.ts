import { go } from './go.ts';
import { node } from './node.ts';
import { python } from './python.ts';
import { rust } from './rust.ts';
import type { Files, Toolchain } from './toolchain.ts';

/** Projects in the other languages often have a `package.json` for their tools, so Node comes last. */
const DETECTORS = [go, rust, python, node];

/** The toolchains at the top of a repository, the likeliest first. */
export function detectToolchains(files: Files): Toolchain[] {
  const found = DETECTORS.flatMap((detect) => detect(files) ?? []);
  return found.toSorted((a, b) => Number(b.checks.length > 0) - Number(a.checks.length > 0));
}
