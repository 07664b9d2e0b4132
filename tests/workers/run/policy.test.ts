import { describe, expect, it } from 'vitest';
import { oversize } from '../../../core/run/change-size.ts';
import { matcher } from '../../../core/run/globs.ts';
import { judge, ownChangesInMerge } from '../../../core/run/policy.ts';

const change = (path, id = 'a1', mode = '100644') => ({ path, before: null, content: { mode, id } });
const deletion = (path, mode = '100644') => ({ path, before: { mode, id: 'a0' }, content: null });

describe('matcher', () => {
  it.each([
    ['.github/workflows/**', '.github/workflows/ci.yml', true],
    ['.github/workflows/**', '.github/workflows/.hidden/ci.yml', true],
    ['.github/workflows/**', '.github/workflows/two\nlines.yml', true],
    ['.github/workflows/**', '.github/workflows', true],
    ['.github/workflows/**', '.github/workflows-old/ci.yml', false],
    ['secrets', 'secrets/deep/key', true],
    ['secrets/', 'secrets/key', true],
    ['/secrets/**', 'secrets/key', true],
    ['./secrets', 'secrets/key', true],
    ['/', 'any/file', true],
    ['secrets', 'app/secrets/key', false],
    ['*.pem', 'app/key.pem', true],
    ['/*.pem', 'app/key.pem', false],
    ['**/*.pem', 'key.pem', true],
    ['app/[id]/page.ts', 'app/[id]/page.ts', true],
  ])('%j and %j: %s', (glob, path, expected) => {
    expect(matcher([glob])(path)).toBe(expected);
  });
});

describe('judge', () => {
  const paths = { 'ci/**': 'ask', 'ci/keys/**': 'deny', 'ci/free': 'allow' };
  const verdictOn = (changes, { grants = [], push = 'allow', tree = 't1', suspects = [] } = {}) =>
    judge({ changes, branch: 'work', tree, links: new Map(), suspects }, { paths, push }, grants);
  const grantsOf = ({ requests }) => requests.map(({ grant }) => grant);

  it('lets the strictest match count, for deletions too', () => {
    expect(verdictOn([change('src/a')])).toMatchObject({ denied: [], requests: [] });
    expect(verdictOn([deletion('ci/keys/a')]).denied).toEqual(['ci/keys/a']);
    expect(verdictOn([change('ci/free'), deletion('ci/old')]).requests).toMatchObject([
      { action: 'change', subject: 'ci/free' },
      { action: 'delete', subject: 'ci/old' },
    ]);
  });

  it('binds an approval to the path, the content and the mode', () => {
    const grants = grantsOf(verdictOn([change('ci/a')]));
    expect(verdictOn([change('ci/a'), change('src/b')], { grants, tree: 't2' }).requests).toEqual([]);
    for (const other of [change('ci/b'), change('ci/a', 'b2'), change('ci/a', 'a1', '120000'), deletion('ci/a')]) {
      expect(verdictOn([other], { grants }).requests).toHaveLength(1);
    }
  });

  it('binds the approval of a push to the tree, and lets no approval lift a denial', () => {
    const changes = [change('ci/keys/a')];
    const grants = grantsOf(verdictOn(changes, { push: 'ask' }));
    expect(verdictOn(changes, { push: 'ask', grants })).toMatchObject({ denied: ['ci/keys/a'], requests: [] });
    expect(verdictOn(changes, { push: 'ask', grants, tree: 't2' }).requests).toMatchObject([{ action: 'push' }]);
  });

  it('gives one ruling for each rule and result', () => {
    const grants = grantsOf(verdictOn([change('ci/a')]));
    const changes = ['ci/a', 'ci/b', 'ci/c', 'ci/keys/a', 'src/a'].map((path) => change(path));
    expect(
      verdictOn(changes, { grants, push: 'ask' }).rulings.map((ruling) => Object.values(ruling).join(' ')),
    ).toEqual([
      'paths ci/** approved ci/a',
      'paths ci/** asked ci/b',
      'paths ci/keys/** denied ci/keys/a',
      'push ask asked work',
    ]);
  });

  it("binds the approval of a scanner's finding to the file's content", () => {
    const suspect = { path: 'a.js', id: 'a1', line: 3, kind: 'github' };
    const grants = grantsOf(verdictOn([], { suspects: [suspect] }));
    expect(verdictOn([], { suspects: [suspect], grants }).requests).toEqual([]);
    expect(verdictOn([], { suspects: [{ ...suspect, id: 'b2' }], grants }).requests).toHaveLength(1);
  });
});

describe('judge, on links and spellings', () => {
  const paths = { '.github/workflows/**': 'deny', 'apps/*/deploy': 'deny', '**/*.pem': 'deny', caf\u00e9: 'deny' };
  const link = (path) => change(path, 'a1', '120000');

  it.each([
    ['another case', change('.GitHub/Workflows/ci.yml'), {}, 'denied'],
    ['another Unicode form', change('cafe\u0301/menu'), {}, 'denied'],
    ['a link at a guarded path', link('.github/workflows'), { '.github/workflows': '../ci' }, 'denied'],
    ['a link above one', link('.github'), { '.github': 'ci' }, 'denied'],
    ['a link above one with a wildcard', link('apps/new'), { 'apps/new': '../ci' }, 'denied'],
    ['a submodule above one', change('.github', 'a1', '160000'), {}, 'denied'],
    ['the removal of a link above one', deletion('.github', '120000'), {}, 'denied'],
    ['a link into one', link('src/ci'), { 'src/ci': '../.github/./workflows/ci.yml' }, 'denied'],
    ['a link to above one', link('hub'), { hub: '.github' }, 'denied'],
    ['a link into one through another', link('a'), { a: 'b/workflows', b: '.github' }, 'denied'],
    ['the file that a guarded link leads to', change('ci/main.yml'), { '.github/workflows': '../ci' }, 'denied'],
    ['the same through two links', change('x/a'), { '.github': 'ci', 'ci/workflows': '../x' }, 'denied'],
    ['an absolute link', link('a'), { a: '/etc/hosts' }, 'asked'],
    ['a link that climbs out', link('src/a'), { 'src/a': '../../other' }, 'asked'],
    ['one that climbs out through another', link('a'), { a: 'x/y/up/../..', 'x/y/up': '..' }, 'asked'],
    ["a link into git's own folder", link('a'), { a: '.git/hooks' }, 'asked'],
    ['a loop of links', link('a'), { a: 'b', b: 'a' }, 'asked'],
    ['an ordinary link', link('docs/README.md'), { 'docs/README.md': '../README.md' }, 'allowed'],
    ['a file beside the guarded folders', change('apps/README.md'), { 'src/top': '..', 'apps/up': '.' }, 'allowed'],
  ])('%s', (_name, changed, links, expected) => {
    const work = { changes: [changed], branch: 'work', tree: 't', links: new Map(Object.entries(links)), suspects: [] };
    expect(judge(work, { paths, push: 'allow' }, []).rulings[0]?.result ?? 'allowed').toBe(expected);
  });
});

it('limits the size of each file, of the change, and the number of files', () => {
  const files = (count, size) => Array.from({ length: count }, (_, index) => ({ path: `f${index}`, size }));
  expect([...oversize(files(4, 50 * 2 ** 20)), ...oversize(files(20_000, 1))]).toEqual([]);
  expect(oversize(files(1, 50 * 2 ** 20 + 1))).toEqual(['f0 takes 51 MiB, and the limit is 50 MiB.']);
  expect(oversize(files(201, 2 ** 20))).toEqual(['The whole change takes 201 MiB, and the limit is 200 MiB.']);
  expect(oversize(files(20_001, 1))).toEqual(['It has 20,001 files, and the limit is 20,000.']);
});

describe('ownChangesInMerge', () => {
  // A file's content at the fork, on the branch, on the base, and in the merge.
  it.each([
    ["the base's change, taken", 'aabb', false],
    ["the branch's change, kept", 'abab', false],
    ['the same change on both sides', 'abbb', false],
    ["the base's change, undone", 'aaba', true],
    ["the branch's change, undone", 'abaa', true],
    ['a file that neither side changed', 'aaab', true],
    ['a conflict, settled for the branch', 'abcb', true],
    ['a conflict, settled for the base', 'abcc', true],
    ['a conflict, settled anew', 'abcd', true],
  ])('%s', (_name, [fork, branch, base, merge], isOwn) => {
    const between = (from, to) => (from === to ? [] : [change('file', to)]);
    const own = ownChangesInMerge({
      fromBranch: between(branch, merge),
      fromBase: between(base, merge),
      onBranch: between(fork, branch),
      onBase: between(fork, base),
    });
    expect(own).toEqual(isOwn ? [change('file', merge)] : []);
  });
});
