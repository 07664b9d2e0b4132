import { posix } from 'node:path';
import { matcher } from '../../../core/run/globs.ts';
import { testNamesIn } from '../../../core/run/test-changes.ts';
import { shellWord } from '../../../support/terminal.ts';

const NAMED_AS_TEST = /([._-](test|spec|cy)|(^|\/)(tests?|test_[^/]*)|\wTests?|[a-z\d]IT)\.\w+$|\.(t|bats)$/;
const BESIDE_TESTS =
  /(^|\/)(tests?|specs?|t|testdata|__(tests|snapshots|mocks|fixtures)__)\/|(^|\/)conftest\.py$|\.snap$/;
const DOCUMENT = /\.(md|mdx|rst|adoc)$|(^|\/)(README|CHANGELOG|CHANGES|NEWS|HISTORY|AUTHORS)(\.txt)?$/i;
const DATA = /\.(json|ya?ml|toml|xml|csv|txt|snap)$/;

const PLACEHOLDER = /(?<!\$)\{(files|folders)\}/g;

export function isDocument(path: string): boolean {
  return DOCUMENT.test(path);
}

/** Tells a repository's tests from the rest of it, by the usual names or by the operator's `globs`. */
export class TestFiles {
  readonly #isChosen: ((path: string) => boolean) | null;

  constructor(globs: readonly string[] | undefined) {
    this.#isChosen = globs ? matcher(globs) : null;
  }

  /** A test, or something that only tests use, such as a helper or a fixture. */
  holds(path: string): boolean {
    return BESIDE_TESTS.test(path) || isNamedAsTest(path) || (this.#isChosen?.(path) ?? false);
  }

  /** Whether a test runner would take this one of those. */
  runs(path: string, text: string): boolean {
    return this.#isChosen?.(path) ?? (isNamedAsTest(path) || testNamesIn(path, text).length > 0);
  }
}

function isNamedAsTest(path: string): boolean {
  return NAMED_AS_TEST.test(path) && !DATA.test(path) && !isDocument(path);
}

export function namesFiles(template: string): boolean {
  return template.search(PLACEHOLDER) >= 0;
}

/** Anyone who can commit chooses a file's name, so it is quoted, and `./` keeps it from being read as an option. */
export function commandFor(template: string, tests: readonly string[]): string {
  const folders = new Set(tests.map((path) => posix.dirname(path)).map((dir) => (dir === '.' ? dir : `./${dir}`)));
  const files = tests.map((path) => (path.startsWith('-') ? `./${path}` : path));
  return template.replace(PLACEHOLDER, (_, name) => (name === 'files' ? files : [...folders]).map(shellWord).join(' '));
}
