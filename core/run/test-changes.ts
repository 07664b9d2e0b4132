/** Finds tests that a change removes or switches off. It reads lines, not programs, so it is a hint for reviewers. */

import type { Caution } from './outcome.ts';

/** One changed file's text, with null where it is not there. */
export interface TextChange {
  path: string;
  before: string | null;
  after: string | null;
}

interface Language {
  /** The files in which its frameworks look for tests. */
  files: RegExp;
  /** The last group that matches is a test's name. */
  test: RegExp;
  /** Skips a test, or focuses on one and so skips the rest. */
  skip: RegExp;
}

const QUOTED = String.raw`(['"\x60])(.{1,300}?)\1`;

const LANGUAGES: Language[] = [
  {
    files: /([._-](test|spec|cy)|(^|\/)(test|(tests?|specs?|__tests__)\/.*))\.[cm]?[jt]sx?$/,
    test: new RegExp(
      String.raw`^[ \t]*(?:await )?[xf]?(?:it|test|specify|Deno\.test)(?:\.\w+)*(?:\(.{0,300}?\))?\(\s*${QUOTED}`,
      'gm',
    ),
    skip: /\b(it|test|describe|suite|context|specify|this|t|ctx)(\.\w+)?\.(skip|skipIf|only|todo|fixme|fails|failing)\b|(?<![.\w])[xf](it|test|describe|context)\(\s*['"`]|\{ *(skip|only|todo): *(true|['"`])/,
  },
  {
    files: /(^|\/)(test[^/]*|[^/]*_test|conftest)\.py$/,
    test: /^[ \t]*(?:async )?def (test\w*)/gm,
    skip: /\bmark\.(skip|skipif|xfail)\b|\bpytest\.(skip|xfail|importorskip)\(|@(unittest\.)?(skip(If|Unless)?|expectedFailure)\b|\b[sS]kipTest\b|__test__ *= *False/,
  },
  {
    files: /_test\.go$/,
    test: /^func (?:\([^)\n]*\) )?((?:Test|Fuzz|Example)\w*)\(/gm,
    skip: /\.Skip(f|Now)?\(|^\/\/ ?(go:|\+)build ignore/,
  },
  {
    files: /\.rs$/,
    test: /^[ \t]*#\[(?:\w+::)?(?:rs)?test\b[^{]{0,500}?\bfn (\w+)/gm,
    skip: /^#\[(ignore\b|cfg_attr\(.*\bignore\b)/,
  },
  {
    files: /(Tests?|IT|(^|\/)(Test[^/]*|src\/test\/.*))\.(java|kt)$/,
    test: /^[ \t]*@(?:Parameterized|Repeated)?Test\b[\s\S]{0,500}?\b(?:void|fun) (\w+|`[^`]+`)/gm,
    skip: /^@(Disabled\w*|Ignore)\b|^@Test\(.*enabled *= *false/,
  },
  {
    files: /(_spec|_test|(^|\/)test_[^/]*)\.rb$/,
    test: new RegExp(String.raw`^[ \t]*(?:[xf]?(?:it|specify|scenario|test)[ (]${QUOTED}|def (test_\w+))`, 'gm'),
    skip: /^(skip|pending|[xf](it|specify|scenario|describe|context))\b(?! *=)|, *(:(skip|focus)\b|(skip|focus): *(true|['"]))/,
  },
  {
    files: /(^|\/)x?t\/.*\.t$/,
    test: new RegExp(String.raw`^[ \t]*subtest[ (]${QUOTED}`, 'gm'),
    skip: /\bskip_all\b|^(SKIP|TODO): *\{/,
  },
  {
    files: /\.bats$|([._-]test|(^|\/)(test[_-][^/]*|tests?\/.*))\.(ba)?sh$/,
    test: new RegExp(String.raw`^[ \t]*(?:@test ${QUOTED}|(test_\w+) *\(\))`, 'gm'),
    skip: /^skip( +['"]|$)/,
  },
];

/** Longer lines are generated, and would make the patterns slow. */
const LONGEST_LINE = 500;

export function mayHoldTests(path: string): boolean {
  return languageOf(path) !== undefined;
}

export function testNamesIn(path: string, text: string): string[] {
  const language = languageOf(path);
  return language ? testsIn(text, language) : [];
}

/** All files are taken together, so that a test which only moves counts as neither removed nor newly skipped. */
export function weakenedTests(changes: readonly TextChange[]): Caution[] {
  const files = changes.flatMap((change) => {
    const language = languageOf(change.path);
    return language ? { ...change, language } : [];
  });
  const removed = unmatched(
    files.map(({ path, before, after, language }) => [path, testsIn(before, language), testsIn(after, language)]),
  );
  const skips = unmatched(
    files.map(({ path, before, after, language }) => [path, skipsIn(after, language), skipsIn(before, language)]),
  );

  const added = files.filter(({ before }) => before === null);
  const isMoved = ({ path, before }: TextChange) =>
    added.some((file) => file.after === before || file.path.split('/').at(-1) === path.split('/').at(-1));
  // A file in which no test was recognised may still have been one, in a framework that is not known here.
  const unread = files.filter(
    (file) =>
      file.after === null &&
      !file.path.endsWith('.rs') &&
      testsIn(file.before, file.language).length === 0 &&
      !isMoved(file),
  );
  return [
    ...unread.map(({ path }): Caution => ({ kind: 'removed_tests', path, details: [] })),
    ...removed.map((found): Caution => ({ kind: 'removed_tests', ...found })),
    ...skips.map((found): Caution => ({ kind: 'skipped_tests', ...found })),
  ];
}

function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ files }) => files.test(path));
}

function testsIn(text: string | null, { test }: Language): string[] {
  return Array.from((text ?? '').matchAll(test), (match) => match.findLast(Boolean) ?? '');
}

function skipsIn(text: string | null, { skip }: Language): string[] {
  const lines = (text ?? '').split('\n').map((line) => line.trim());
  return lines.filter((line) => line.length <= LONGEST_LINE && skip.test(line));
}

/** Each file's first list, without what any second list has. Repeats count, and a file's own list is used first. */
function unmatched(files: [path: string, these: string[], others: string[]][]): Omit<Caution, 'kind'>[] {
  const spare = tally(files.flatMap(([, these, others]) => without(others, tally(these))));
  return files
    .map(([path, these, others]) => ({ path, details: without(without(these, tally(others)), spare) }))
    .filter(({ details }) => details.length > 0);
}

function tally(items: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/** Uses `counts` up. */
function without(items: readonly string[], counts: Map<string, number>): string[] {
  return items.filter((item) => {
    const left = counts.get(item) ?? 0;
    counts.set(item, left - 1);
    return left <= 0;
  });
}
