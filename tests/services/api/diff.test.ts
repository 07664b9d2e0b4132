import { expect, it } from 'vitest';
import { HostGit } from '../../../adapters/git/host-git.ts';
import { diffOf } from '../../../services/insight/views/diff.ts';
import { createRepository } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';

it("gives the branch's own changes by file, within bounds, from a mirror that has to fetch them", async () => {
  const repository = createRepository({ 'a.txt': '-- one\ntwo\n', 'gone.txt': 'old\n', thing: 'a file\n' });
  const fork = repository.head('main');
  repository.commit('work', { thing: null });
  const headSha = repository.commit('work', {
    'a.txt': '++ one\ntwo\n',
    'gone.txt': null,
    'huge.txt': 'x\n'.repeat(2 ** 20 + 1),
    'image.png': Buffer.from([0, 1, 2]),
    'long.txt': 'a line of text\n'.repeat(20_000),
    'odd <b> "*".txt': 'diff --git a/x b/x\n',
    'thing/inside.txt': 'now a folder\n',
  });
  const baseSha = repository.commit('main', { 'later.txt': 'Not of this branch.\n' });
  const mirror = new HostGit({ dir: scratchDir() }).mirror({ url: repository.path, login: async () => null });
  const branches = ['work', 'main'];

  const diff = await diffOf(mirror, { branches, baseSha, headSha });
  expect(diff).toMatchObject({
    base_sha: fork,
    omitted_files: 0,
    files: [
      {
        path: 'a.txt',
        status: 'modified',
        additions: 1,
        deletions: 1,
        patch: '@@ -1,2 +1,2 @@\n--- one\n+++ one\n two\n',
      },
      { path: 'gone.txt', status: 'deleted', deletions: 1, binary: false, truncated: false },
      { path: 'huge.txt', status: 'added', truncated: true, patch: '' },
      { path: 'image.png', status: 'added', binary: true, patch: '' },
      { path: 'long.txt', additions: 20_000, truncated: true, patch: expect.stringMatching(/text\n$/) },
      { path: 'odd <b> "*".txt', patch: '@@ -0,0 +1 @@\n+diff --git a/x b/x\n' },
      { path: 'thing', status: 'deleted', additions: 0, deletions: 1 },
      { path: 'thing/inside.txt', status: 'added', additions: 1 },
    ],
  });
  expect(diff.files[4].patch.length).toBeLessThanOrEqual(100_000);
  await expect(diffOf(mirror, { branches, baseSha, headSha: 'f'.repeat(40) })).rejects.toThrow('no longer has');
});
