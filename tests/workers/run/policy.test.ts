import { describe, expect, it } from 'vitest';
import { judge, matchesAny, ownChangesInMerge } from '../../../core/run/policy.ts';

const change = (path, id = 'a1', mode = '100644') => ({ path, content: { mode, id } });
const deletion = (path) => ({ path, content: null });

describe('matchesAny', () => {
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
    ['*.pem', 'app/key.pem', false],
    ['**/*.pem', 'key.pem', true],
    ['app/[id]/page.ts', 'app/[id]/page.ts', true],
  ])('%j and %j: %s', (glob, path, expected) => {
    expect(matchesAny(path, [glob])).toBe(expected);
  });
});

describe('judge', () => {
  const paths = { 'ci/**': 'ask', 'ci/keys/**': 'deny', 'ci/free': 'allow' };
  const verdictOn = (changes, { grants = [], push = 'allow', tree = 't1' } = {}) =>
    judge({ changes, branch: 'work', tree }, { paths, push }, grants);
  const grantsOf = ({ requests }) => requests.map(({ grant }) => grant);

  it('lets the strictest match count, for deletions too', () => {
    expect(verdictOn([change('src/a')])).toEqual({ denied: [], requests: [] });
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
    expect(verdictOn(changes, { push: 'ask', grants })).toEqual({ denied: ['ci/keys/a'], requests: [] });
    expect(verdictOn(changes, { push: 'ask', grants, tree: 't2' }).requests).toMatchObject([{ action: 'push' }]);
  });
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
