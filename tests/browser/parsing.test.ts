import { describe, expect, it } from 'vitest';
import { filesIn, rowsOf } from '../../services/web/page/diff/patch.ts';
import { plainText, spansOf } from '../../services/web/page/text/control-sequences.ts';
import { createRepository, git } from '../support/repository.ts';

describe('a diff', () => {
  function patchOf(before, changes) {
    const repository = createRepository(before);
    repository.commit('main', changes);
    return `${git(repository.path, 'diff', 'main~', 'main')}\n`;
  }

  it('is split by file, whatever the names and the lines look like', () => {
    const patch = patchOf(
      { 'gone.txt': 'Gone\n', 'kept.txt': '-- a/x\n' },
      { 'gone.txt': null, 'kept.txt': 'diff --git a/x b/x\n@@ -1 +1 @@\n', 'é "q".txt': '', 'image.png': '\0' },
    );
    expect(filesIn(patch, false)).toMatchObject([
      { path: 'gone.txt', status: 'deleted', deletions: 1 },
      { path: 'image.png', status: 'added', binary: true },
      { path: 'kept.txt', status: 'modified', additions: 2, deletions: 1 },
      { path: 'é "q".txt', status: 'added', additions: 0 },
    ]);
  });

  it('can be cut short anywhere', () => {
    const patch = patchOf({ 'a.txt': 'One\nTwo\n' }, { 'a.txt': 'One\nThree\n' });
    for (let end = 1; end < patch.length; end++) {
      expect(filesIn(patch.slice(0, end), true)).toMatchObject([{ truncated: true }]);
    }
  });

  it('numbers both sides, and marks the words that changed', () => {
    const rows = rowsOf('@@ -7,2 +9,2 @@\n same\n-let total = 1;\n+let total = 2;\n\\ No newline at end of file\n');
    expect(rows.map(({ before, after }) => `${before} ${after}`)).toEqual([
      'null null',
      '7 9',
      '8 null',
      'null 10',
      'null null',
    ]);
    expect(rows[3].words.filter(({ isChanged }) => isChanged)).toEqual([{ text: '2', isChanged: true }]);
  });
});

describe('terminal output', () => {
  it.each([
    ['a title', '\x1b]0;title\x07ok'],
    ['a link', '\x1b]8;;https://example.com\x1b\\ok\x1b]8;;\x1b\\'],
    ['moves of the cursor', '\x1b[2K\x1b[1A\x1b[?25lok\x1b(B'],
    ['a progress bar', '10%\r50%\rok\r'],
    ['stray controls', '\x00o\x07k\x9b\x1b'],
  ])('loses %s', (_, output) => {
    expect(plainText(output)).toBe('ok');
  });

  it('keeps colours, but none that would hide the text', () => {
    expect(spansOf('\x1b[1;91mred\x1b[0m\x1b[8;30;40mhidden')).toEqual([
      { text: 'red', classes: ['ansi-red', 'ansi-bold'] },
      { text: 'hidden', classes: [] },
    ]);
  });
});
