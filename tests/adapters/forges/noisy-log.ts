export const CAUSE = [
  'FAIL test/price.test.js > rounds half a cent up',
  'AssertionError: expected 10.04 to equal 10.05',
  '    at roundPrice (src/price.js:41:9)',
];

const NOISE = [
  (n) => `\u001b[32m✓\u001b[39m handles error case ${n} without failing (${n % 90} ms)`,
  (n) => `Compiling module ${n} of the error-reporting package`,
  (n) => `Error: connect ECONNREFUSED, as this test expects (attempt ${n})`,
  (n) => `checked chunk ${n.toString(16)}: 0 errors, 0 failures`,
  (n) => `loaded fixtures/${n.toString(26).replace(/\d/g, 'z')}/error.json`,
  (n) => `npm warn deprecated error-ex@1.${n}.0: no longer supported`,
  (n) => `GET /api/items/${n} 200 in ${n % 17} ms, with a tail that is there to take up some room`,
];

const stamped = (lines) => lines.map((line) => `2030-01-01T00:00:00.1234567Z ${line}\r\n`).join('');
const noise = (count) => stamped(Array.from({ length: count }, (_, n) => NOISE[n % NOISE.length](n)));

/** About 20 MB of a job's log, with `CAUSE` in the middle of the failing step and a long clean-up after that step. */
export function noisyLog() {
  const half = noise(120_000);
  return [
    stamped(['##[group]Run npm ci', '##[endgroup]', 'TypeError: an optional dependency did not build']),
    stamped(['##[group]Run npm test', '##[endgroup]']),
    half,
    stamped(CAUSE.map((line) => `\u001b[31m${line}\u001b[0m`)),
    half,
    stamped(['##[error]Process completed with exit code 1.', 'Post job cleanup.']),
    stamped(Array.from({ length: 5000 }, (_, n) => `Error: could not remove the temporary file ${n}`)),
  ].join('');
}
