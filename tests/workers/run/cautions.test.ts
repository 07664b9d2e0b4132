import { describe, expect, it } from 'vitest';
import { checkInputs, manifestCautions, scriptsRunBy } from '../../../core/run/check-inputs.ts';
import { weakenedTests } from '../../../core/run/test-changes.ts';
import { cautionsAbout } from '../../../workers/run/deliver/cautions.ts';
import { createRepository } from '../../support/repository.ts';
import { BRANCH, sourceOf } from './clones.ts';

describe.each([
  ['src/a.test.tsx', "  it('adds', () => {});", ["it.only('adds', () => {});", "xit('adds', () => {});"]],
  ['test/a.mjs', 'test(\n  "adds",', ['test("adds", { skip: true }, () => {', 'test.concurrent.skip("adds",']],
  ['a.spec.js', "it.each([1, 2])('adds', f);", ["it.skipIf(slow)('adds', f);"]],
  [
    'pkg/test_a.py',
    '    async def test_adds(self):',
    ['@pytest.mark.skip\ndef test_adds():', '@skipIf(a)\ndef test_adds():'],
  ],
  ['a_test.go', 'func TestAdds(t *testing.T) {', ['func TestAdds(t *testing.T) {\n\tt.Skip("later")']],
  ['src/lib.rs', '#[tokio::test]\nasync fn adds() {', ['#[test]\n#[ignore = "slow"]\nfn adds() {']],
  ['src/test/java/A.java', '@Test\npublic void adds() {', ['@Disabled\n@Test void adds() {']],
  ['spec/a_spec.rb', "  it 'adds' do", ["xit 'adds' do", "it 'adds' do\n  skip", "it 'adds', :focus do"]],
  ['test/a_test.rb', '  def test_adds', ["def test_adds\n  skip 'later'"]],
  ['t/a.t', "subtest 'adds' => sub {", ["plan skip_all => 'later';\nsubtest 'adds' => sub {"]],
  ['a.bats', '@test "adds" {', ['@test "adds" {\n  skip']],
  ['test/a.sh', 'test_adds() {', ['test_adds() {\n  skip "later"']],
])('the tests in %s', (path, before, skipped) => {
  const removal = [{ kind: 'removed_tests', path, details: [expect.stringMatching(/adds$/i)] }];

  it('are missed when deleted, commented out, or moved to where nothing runs them', () => {
    expect(weakenedTests([{ path, before, after: null }])).toEqual(removal);
    expect(weakenedTests([{ path, before, after: before.replace(/^/gm, '// ') }])).toEqual(removal);
    const aside = { path: `${path}.old`, before: null, after: before };
    expect(weakenedTests([{ path, before, after: null }, aside])).toEqual(removal);
  });

  it('are noticed when skipped', () => {
    for (const after of skipped) {
      expect(weakenedTests([{ path, before, after }]), after).toMatchObject([{ kind: 'skipped_tests', path }]);
    }
  });

  it('are let be when they move, skipped or not', () => {
    for (const text of [before, ...skipped]) {
      const moved = { path: `moved/${path}`, before: null, after: `\n${text}` };
      expect(weakenedTests([{ path, before: text, after: null }, moved])).toEqual([]);
    }
  });
});

it('misses one of two tests with the same name, and a file of tests that it cannot read', () => {
  const test = "it('works', f);\n";
  const changes = [
    { path: 'a.test.js', before: test, after: `${test}// More` },
    { path: 'b.test.js', before: test + test, after: test },
    { path: 'c.test.js', before: 'assert(true);', after: null },
    { path: 'src/main.rs', before: 'fn main() {}', after: null },
    { path: 'd.test.js', before: '', after: 'rows.skip(2); process.exit(1); curve.fit("a");' },
  ];
  expect(weakenedTests(changes).map(({ path }) => path)).toEqual(['c.test.js', 'b.test.js']);
});

it('knows the files that checks run from those that they run on', () => {
  const isInput = checkInputs([
    './scripts/ci.sh --fast',
    'cd apps/web && node "tools/lint.js" src',
    'python -m unittest',
  ]);
  const inputs = [
    'unittest.py',
    'scripts/ci.sh',
    'apps/web/tools/lint.js',
    'Makefile',
    'a/vitest.config.ts',
    'vitest.long.config.ts',
    '.eslintrc.json',
    'b/conftest.py',
    'ruff.toml',
    '.cargo/config.toml',
  ];
  const others = ['scripts/other.sh', 'src/a.js', 'apps/web/src/a.js', 'apps/api/tools/lint.js', 'src/config.ts'];
  expect([...inputs, ...others].filter(isInput)).toEqual(inputs);
});

it('follows the scripts that the checks call, and leaves those that only start the app', () => {
  const scripts = {
    start: 'node server.js',
    ci: 'run-s lint:* && yarn unit',
    'lint:js': 'node lint.js',
    preunit: 'node fixtures.js',
    unit: 'npm run ci',
    postinstall: 'node patch.js',
  };
  const isInput = checkInputs(scriptsRunBy(['npm ci', 'npm run ci'], JSON.stringify({ scripts })));
  expect(['server.js', 'lint.js', 'fixtures.js', 'patch.js'].filter(isInput)).toEqual([
    'lint.js',
    'fixtures.js',
    'patch.js',
  ]);
});

it("counts a package's scripts and tools, but not its dependencies", () => {
  const before = JSON.stringify({ scripts: { test: 'jest', lint: 'eslint' }, jest: {} });
  const detailsFor = (after) =>
    manifestCautions({ path: 'package.json', before, after }).flatMap(({ details }) => details);
  expect(detailsFor(before.replace('{', '{"dependencies":{"a":"1"},'))).toEqual([]);
  expect(detailsFor(before.replace('"jest"', '"true"').replace('{}', '{"bail":1}'))).toEqual(['scripts.test', 'jest']);
  expect(detailsFor('null')).toHaveLength(3);
});

it("covers the whole branch and none of the base's own changes, and counts what it leaves out", async () => {
  const tests = (count) => Array.from({ length: count }, (_, index) => `it('test ${index}', f);\n`).join('');
  const manifest = JSON.stringify({ scripts: { test: 'sh run-tests.sh' } });
  const repository = createRepository({ 'a.test.js': tests(6), 'package.json': manifest, Makefile: '' });
  repository.commit(BRANCH, { 'a.test.js': tests(1), 'ci/Dockerfile': '', 'run-tests.sh': '' });
  const many = Array.from({ length: 14 }, (_, index) => [`x${index}/tox.ini`, '']);
  const head = repository.commit(BRANCH, Object.fromEntries(many));
  repository.commit('main', { Makefile: 'test:', 'b.test.js': "it('is new', f);" });

  const spec = {
    repo: { checks: [{ run: 'npm test' }] },
    hooks: {},
    sandbox: { image: { dockerfile: 'ci/Dockerfile' } },
  };
  const { shown, more } = await cautionsAbout(spec, await sourceOf(repository), head);
  expect(shown.slice(0, 3)).toEqual([
    { kind: 'removed_tests', path: 'a.test.js', details: ['test 1', 'test 2', 'test 3'], more: 2 },
    { kind: 'changed_checks', path: 'ci/Dockerfile', details: [], more: 0 },
    { kind: 'changed_checks', path: 'run-tests.sh', details: [], more: 0 },
  ]);
  expect([shown.length, more]).toEqual([11, 6]);
});
