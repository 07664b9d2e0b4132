import { expect, it } from 'vitest';
import { HostGit } from '../../../adapters/git/host-git.ts';
import { git } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';

const file = (path, content, mode = '100644') => ({ path, mode, content: Buffer.from(content) });

async function mirrorOf(files) {
  const host = new HostGit({ dir: scratchDir() });
  const { url, commit } = await host.standalone(files);
  const mirror = host.mirror({ url, login: async () => null });
  await mirror.fetchAll(commit);
  const listing = async (tree) => (await mirror.files(tree)).map(({ mode, path }) => `${mode} ${path}`);
  return { mirror, commit, listing };
}

it('makes the same one-commit repository of the same files anywhere, and at once', async () => {
  const files = [
    file('.gitattributes', '* text=auto\n'),
    file('.gitignore', '*\n'),
    file('bin/run', 'a\r\n', '100755'),
  ];
  const [here, there] = [new HostGit({ dir: scratchDir() }), new HostGit({ dir: scratchDir() })];
  const [first, ...others] = await Promise.all([here, here, there].map((host) => host.standalone(files)));
  expect(others.map(({ commit }) => commit)).toEqual([first.commit, first.commit]);
  expect(git(first.url, 'log', '--format=%H %at %D')).toBe(`${first.commit} 1577836800 HEAD -> main`);
  expect(git(first.url, 'ls-tree', '-l', 'main', 'bin/run')).toMatch(/^100755 blob \w+ +3\tbin\/run$/);
  expect((await here.standalone(files.slice(1))).url).not.toBe(first.url);
});

it('lays files over whatever is in their way', async () => {
  const { mirror, commit, listing } = await mirrorOf([
    file('check/old', ''),
    file('kept', ''),
    file('test', '/', '120000'),
  ]);
  const tree = await mirror.overlay(commit, [file('check', 'new', '100755'), file('test/a\nb.js', '')]);
  expect(await listing(tree)).toEqual(['100755 check', '100644 kept', '100644 test/a\nb.js']);
  expect(await mirror.overlay(commit, [])).toBe(await mirror.treeOf(commit));
});

it('applies the patch that it makes, byte for byte, and refuses one that does not fit', async () => {
  const { mirror, commit } = await mirrorOf([file('a.txt', 'one\r\ntwo\r\n')]);
  const changed = await mirror.overlay(commit, [file('a.txt', [0xe9, 13, 10], '100755'), file('b.bin', [0, 1, 255])]);
  const patch = await mirror.patch(commit, changed);
  expect(await mirror.apply(commit, patch)).toBe(changed);
  await expect(mirror.apply(changed, patch)).rejects.toMatchObject({ output: expect.stringContaining('a.txt') });

  const withOtherEndings = Buffer.from('--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,1 @@\n one\n-two\n');
  expect(await mirror.readFile(await mirror.apply(commit, withOtherEndings), 'a.txt')).toBe('one\r\n');
});
