import type { Diagnostic } from './diagnostics.ts';
import type { FrontMatter } from './front-matter.ts';
import { type KeyPath, keyName } from './key-path.ts';

/** Gathers all that is wrong with one workflow file, so that it can be told at once. */
export class Findings {
  readonly #file: string;
  readonly #frontMatter: FrontMatter;
  readonly #offline: boolean;
  readonly #diagnostics: Diagnostic[] = [];
  readonly #rejected: KeyPath[] = [];
  readonly #unadvised: KeyPath[] = [];
  readonly #origins = new Map<string, KeyPath>();

  constructor(file: string, frontMatter: FrontMatter, offline: boolean) {
    this.#file = file;
    this.#frontMatter = frontMatter;
    this.#offline = offline;
    for (const { line, message } of frontMatter.flaws) this.atLine('error', line, message);
  }

  atLine(severity: Diagnostic['severity'], line: number, message: string): void {
    this.#diagnostics.push({ severity, file: this.#file, line, key: null, message });
  }

  error(path: KeyPath, message: string): void {
    this.#add('error', path, message);
  }

  warn(path: KeyPath, message: string): void {
    this.#add('warning', path, message);
  }

  /** A warning for someone who is checking the file, and not worth a line at every start. */
  advise(path: KeyPath, message: string): void {
    if (this.#offline && !isUnder(path, this.#unadvised)) this.warn(path, message);
  }

  /** No advice is given about what is here, since the person did not write it. */
  leaveUnadvised(path: KeyPath): void {
    this.#unadvised.push(path);
  }

  /** From now on, what is said of the key `to` is said of the key that it was written as. */
  moved(from: KeyPath, to: KeyPath): void {
    this.#origins.set(keyName(to), from);
  }

  /** The file is sound without this, but Drover cannot start. */
  neededToStart(path: KeyPath, message: string): void {
    this.#add(this.#offline ? 'warning' : 'error', path, message);
  }

  /** An error for a key that has no value, unless that only follows from something already reported. */
  missing(path: KeyPath, message: string): void {
    if (!this.isInDoubt(path)) this.error(path, message);
  }

  /** Notes that the value here was reported and set aside. */
  reject(path: KeyPath): void {
    this.#rejected.push(path);
  }

  /** Whether a value may have been written here and then set aside, by itself or with what surrounds it. */
  isInDoubt(path: KeyPath): boolean {
    return this.#frontMatter.flaws.length > 0 || isUnder(path, this.#rejected);
  }

  /** Those that have no line come last. */
  inLineOrder(): Diagnostic[] {
    const position = ({ line }: Diagnostic) => line ?? Number.MAX_SAFE_INTEGER;
    return this.#diagnostics.toSorted((a, b) => position(a) - position(b));
  }

  #add(severity: Diagnostic['severity'], at: KeyPath, message: string): void {
    const path = this.#origins.get(keyName(at)) ?? at;
    const line = this.#frontMatter.lineOf(path);
    // Without a space after its colon, a key runs on into its value, which may be a secret.
    const key = keyName(path.map((step) => (typeof step === 'string' ? step.replace(/(?<=\S)[:=\s].*/s, '…') : step)));
    this.#diagnostics.push({ severity, file: this.#file, line, key: key || null, message });
  }
}

function isUnder(path: KeyPath, roots: KeyPath[]): boolean {
  return roots.some((root) => root.every((step, depth) => step === path[depth]));
}
