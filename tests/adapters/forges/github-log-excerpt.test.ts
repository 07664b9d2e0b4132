import { expect, it } from 'vitest';
import { EXCERPT_LIMIT, excerptLog } from '../../../adapters/forges/common/log-excerpt.ts';

const EXIT = '##[error]Process completed with exit code 1.';
const filler = (count) => Array.from({ length: count }, (_, n) => `building part ${n} of the project`);
const at = (second, lines) => lines.map((line) => `2030-01-01T00:00:${second}.5000000Z ${line}`);

async function* chunked(text, size = 65_536) {
  const bytes = Buffer.from(text);
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

const excerptOf = (lines, stepStart) => excerptLog(chunked(lines.join('\n')), stepStart);

it('gives a short log whole, as a person would see it, however it is split', async () => {
  const log = `\uFEFF${at(10, ['\u001b[1;31mnaïve ✗\u001b[0m', '10%\r60%\r100%', '', '  indented']).join('\r\n')}`;
  for (const size of [1, 7, 1000]) expect(await excerptLog(chunked(log, size))).toBe('naïve ✗\n100%\n\n  indented');
});

it('gives nothing for an empty log', async () => {
  expect(await excerptOf([])).toBe('');
});

it.each([
  '--- FAIL: TestRound (0.00s)',
  'not ok 14 - returns ok',
  'java: out of memory',
  '  ● prices › rounds up',
  'FAILED tests/test_price.py::test_round - assert 1 == 2',
  'test price::rounds_up ... FAILED',
  "src/price.ts(4,7): error TS2322: Type 'string' is not assignable to type 'number'.",
  "price.c:9:3: error: unknown type name 'cents'",
  'error[E0308]: mismatched types',
  "thread 'main' panicked at src/main.rs:2:5:",
  "ModuleNotFoundError: No module named 'decimal'",
  '/home/runner/step.sh: line 3: pnpm: command not found',
  '##[error]src/price.js:3: no-unused-vars',
])('finds a cause far from the end: %s', async (cause) => {
  const chatter = [...filler(500), 'using the error reporter', '✓ reports a FAILED payment', ...filler(500)];
  const excerpt = await excerptOf([...chatter, 'just before', cause, 'just after', ...chatter, EXIT]);
  expect(excerpt).toContain(`just before\n${cause}\njust after`);
  expect(excerpt).toMatch(/\[…\]\n[^…]*exit code 1\.$/);
  expect(excerpt.length).toBeLessThanOrEqual(EXCERPT_LIMIT);
});

it('prefers an error that is said once to those that are said all the time', async () => {
  const routine = Array.from({ length: 400 }, (_, n) =>
    ['Socket', 'Retry', 'Cache', 'Lock', 'Auth', 'Quota'].map((kind) => `${kind}Error: simulated ${n}`),
  ).flat();
  expect(await excerptOf([...routine, 'TypeError: price is undefined', ...routine, EXIT])).toContain('TypeError');
});

it('shows the first of a flood of failures', async () => {
  const flood = Array.from({ length: 3000 }, (_, n) => `FAIL case ${n.toString(26).replace(/\d/g, 'z')}`);
  const excerpt = await excerptOf([...filler(50), 'FAIL the first', ...flood, EXIT]);
  expect(excerpt).toContain('FAIL the first');
  expect(excerpt.length).toBeLessThanOrEqual(EXCERPT_LIMIT);
});

it('keeps to the step that failed', async () => {
  const failing = ['##[group]Run make', 'nothing that looks wrong', EXIT];
  const log = ['##[group]Run setup', 'FAIL but harmless', ...failing, '##[group]Run upload', 'Error: no files', EXIT];
  expect(await excerptOf(log)).toBe(failing.join('\n'));
});

it('passes over a step that was allowed to fail, unless no other failed', async () => {
  const allowed = at(10, ['##[group]Run lint', 'lint is unhappy', EXIT]);
  const counted = at(20, ['##[group]Run test', 'tests are unhappy', EXIT]);
  expect(await excerptOf([...allowed, ...counted], '2029-12-31T16:00:20-08:00')).toContain('tests are unhappy');
  expect(await excerptOf([...allowed, 'Post job cleanup.'], '2030-01-01T00:00:20Z')).toContain('lint is unhappy');
});

it('takes the most suspicious step when the runner marked none', async () => {
  const log = ['##[group]Run test', 'panic: nil map', 'Post job cleanup.', ...filler(3000)];
  expect(await excerptOf(log)).toBe('##[group]Run test\npanic: nil map');
});

it('falls back to the end when nothing stands out', async () => {
  expect(await excerptOf([...filler(3000), 'the last word'])).toMatch(/^\[…\]\nbuilding part 29.*the last word$/s);
});

it('reads past a line that is longer than a string can be', async () => {
  const megabyte = Buffer.alloc(2 ** 20, 'x');
  async function* log() {
    for (let count = 0; count < 600; count++) yield megabyte;
    yield Buffer.from('\nError: the cause\n');
  }
  expect(await excerptLog(log())).toMatch(/^x{400}…\nError: the cause$/);
});
