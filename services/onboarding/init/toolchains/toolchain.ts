import { parse as parseToml } from 'smol-toml';
import type { z } from 'zod';

/** The files that a clone would have. */
export interface Files {
  paths: readonly string[];
  /** Empty for a file that is not there. */
  read(path: string): string;
}

/** How to install and check a project as a user who is not root and has no terminal. */
export interface Toolchain {
  name: string;
  /** Null for Drover's own. An official image's plain tag exists for every version, and always has git. */
  image: string | null;
  setup: string[];
  /** Null, for the whole tree, unless all that `setup` reads is known. */
  setupInputs: string[] | null;
  checks: string[];
  /** What a person should know about these choices. */
  warnings: string[];
}

export type Detector = (files: Files) => Toolchain | null;

/** The parts of a JSON or TOML file that `shape` asks for. Null if the file is absent or broken. */
export function manifest<Shape extends z.ZodType>(files: Files, path: string, shape: Shape): z.output<Shape> | null {
  if (!files.paths.includes(path)) return null;
  try {
    return shape.parse((path.endsWith('.json') ? JSON.parse : parseToml)(files.read(path)));
  } catch {
    return null;
  }
}

export function unreadable(files: Files, path: string, parsed: unknown): string[] {
  return parsed === null && files.paths.includes(path)
    ? [`${path} cannot be parsed, so nothing is taken from it.`]
    : [];
}
