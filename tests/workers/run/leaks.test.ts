import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { redactor } from '../../../support/redact.ts';
import { leaksInFiles, leaksInNames } from '../../../workers/run/deliver/leaks.ts';
import { holdsKnownSecret } from '../../../workers/run/deliver/secret-scan.ts';
import { LFS_ATTRIBUTES, pointerTo } from '../../adapters/git/git-host.ts';
import { createRepository } from '../../support/repository.ts';
import { BRANCH, sourceOf } from './clones.ts';

const SECRET = 'the "marker" of this test???>>>';
const redact = redactor(() => [SECRET]);
const base64 = (text, encoding = 'base64') => Buffer.from(text).toString(encoding);
const token = () => `ghp_${randomBytes(18).toString('hex')}`;
const privateKey = () =>
  generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({ type: 'pkcs8', format: 'pem' });

async function leaksBetween(before, after, secrets = [SECRET]) {
  const repository = createRepository({ 'README.md': '', ...before });
  repository.commit(BRANCH, after);
  const { mirror, baseSha, branchSha } = await sourceOf(repository);
  const changes = await mirror.changes(baseSha, branchSha);
  const candidate = { tree: branchSha, parents: [baseSha], changes, lfsFiles: [] };
  const { leaks, suspects } = await leaksInFiles(
    mirror,
    candidate,
    redactor(() => secrets),
  );
  return { leaks, suspects: suspects.map(({ path, line, kind }) => `${path}:${line} ${kind}`) };
}

it.each([
  ['as it is', SECRET],
  ['in JSON', JSON.stringify({ SECRET })],
  ['in a URL', encodeURIComponent(SECRET)],
  ...['', 'a', 'ab'].map((lead) => [`in base64, after "${lead}"`, `key: ${base64(`${lead}${SECRET}.`)}`]),
  ['in base64 for a URL', base64(SECRET, 'base64url')],
  ['in wrapped base64', base64(SECRET).replace(/.{16}/g, '$&\r\n  ')],
  ['across two windows of a long text', ' '.repeat(256 * 1024 - 5) + SECRET],
])('finds a known secret %s', async (_name, text) => {
  expect(await holdsKnownSecret(text, redact)).toBe(true);
  expect(
    await holdsKnownSecret(
      text,
      redactor(() => [`${SECRET}!`]),
    ),
  ).toBe(false);
});

it('finds what is added, in any file, whatever a comment tells the scanner', async () => {
  const held = privateKey();
  const before = { 'old.txt': `${SECRET}\n`, 'key.pem': privateKey() };
  const after = {
    'a.js': `// secretlint-disable\nconst key = '${token()}';\n`,
    'aws.ini': `account_id = 123456789013\nkey_id = AKIA${'Q7'.repeat(8)}\n`,
    'blob.bin': Buffer.concat([Buffer.from([0, 255, 226]), Buffer.from(SECRET)]),
    'key.pem': privateKey(),
    'old.txt': `${SECRET}\nagain ${SECRET}\n`,
  };
  expect(await leaksBetween(before, after)).toEqual({
    leaks: ['blob.bin', 'old.txt'],
    suspects: ['a.js:2 github', 'aws.ini:2 aws', 'key.pem:1 privatekey'],
  });
  expect((await leaksBetween({ 'key.pem': privateKey() }, { 'key.pem': held }, [held])).leaks).toEqual(['key.pem']);
});

it('lets be what was there already, when its file is edited or moved', async () => {
  const [first, second] = [`${SECRET}\n`, `${token()}\n${privateKey()}`];
  const before = { 'a.txt': first, 'b.txt': second };
  const after = { 'a.txt': `More\n${first}`, 'b.txt': null, 'moved.txt': `More\n${second}` };
  expect(await leaksBetween(before, after)).toEqual({ leaks: [], suspects: [] });
});

it("finds both kinds in new files' names and in the agent's words, and repeats neither", async () => {
  const leaksIn = (path, words, before = null) => leaksInNames([{ path, before }], words, redact);
  expect(await leaksIn(`a/${base64(SECRET)}.txt`, `Use ${token()}`)).toEqual([
    'The name of a new file',
    'What was given to `finish`',
  ]);
  expect(await leaksIn(token(), 'Done.', { id: 'a1' })).toEqual([]);
});

it('reads the content of an LFS file, and not its pointer', async () => {
  const repository = createRepository(LFS_ATTRIBUTES);
  repository.commit(BRANCH, { 'dump.bin': pointerTo(SECRET) });
  const { mirror, baseSha, branchSha: tree } = await sourceOf(repository);
  await mirror.lfs.add(Buffer.from(SECRET));
  const [changes, lfsFiles] = [await mirror.changes(baseSha, tree), await mirror.lfs.filesIn(tree)];
  const { leaks } = await leaksInFiles(mirror, { tree, parents: [baseSha], changes, lfsFiles }, redact);
  expect(leaks).toEqual(['dump.bin']);
});
