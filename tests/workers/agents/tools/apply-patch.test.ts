import { statSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { applyHunks, parsePatch } from '../../../../workers/agents/tools/editing/patch-format.ts';
import { openWorkbench, problem, success } from './workbench.ts';

const patchOf = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');
const patched = (content, hunks) => applyHunks(content, parsePatch(patchOf('*** Update File: f', hunks))[0].hunks, 'f');

describe('a hunk', () => {
  it.each([
    ['finds its place by context', 'a\nx\nb\nx\n', '@@\n b\n-x\n+y', 'a\nx\nb\ny\n'],
    ['starts below its anchors', 'A\n f\n x\nB\n x\n f\n x\n', '@@ B\n@@  f\n- x\n+ y', 'A\n f\n x\nB\n x\n f\n y\n'],
    ['may repeat its anchor', 'f\nx\n', '@@ f\n f\n-x\n+y', 'f\ny\n'],
    ['comes after the one before it', 'x\nx\n', '@@\n-x\n+x\n+1\n@@\n-x\n+2', 'x\n1\n2\n'],
    ['can be tied to the end', 'x\nx\n', '-x\n+y\n*** End of File', 'x\ny\n'],
    ['adds at the end with no context', 'a\r\nb', '@@\n+c', 'a\r\nb\r\nc'],
    ['adds to an empty file', '', '@@\n+a', 'a\n'],
    ['adds below an anchor', 'a\nb\n', '@@ a\n+x', 'a\nx\nb\n'],
    ['takes an empty line for context', 'a\n\nb\n', '@@ -1,3 +1,3 @@\n a\n\n-b\n+c\n', 'a\n\nc\n'],
    [
      'allows for context that lacks its space',
      'f:\n    a\n    b\n',
      '    a\n+    x\n    b',
      'f:\n    a\n    x\n    b\n',
    ],
    ["allows for marks in a space's place", 'f:\n    a\n', '    a\n+   x', 'f:\n    a\n    x\n'],
    ['allows for an empty line below the last', 'a\nb\n', ' a\n-b\n+c\n ', 'a\nc\n'],
    ['may have an empty line before the next', 'a\nb\nc\n', '-a\n+x\n\n@@\n-c\n+y', 'x\nb\ny\n'],
    ['prefers a place that has its empty last line', 'a\nb\na\n\n', '-a\n+x\n ', 'a\nb\nx\n\n'],
    ['keeps the bytes of its context', '\ufeff“a” \r\nb\r\nc\n', ' "a"\n-b\n+x\n c', '\ufeff“a” \r\nx\r\nc\n'],
  ])('%s', (_, content, hunks, expected) => {
    expect(patched(content, hunks)).toBe(expected);
  });

  it.each([
    ['*** Begin Patch\n*** Add File: a\n+cut sho', /"\*\*\* End Patch"/],
    [patchOf('--- a/f'), /must name a file/],
    [patchOf('*** Add File: a', 'text'), /must start with \+/],
    [patchOf('*** Update File: a', 'text'), /must start with a space/],
    [patchOf('*** Update File: a'), /no lines for a/],
  ])('is refused in %j', (patch, message) => {
    expect(() => parsePatch(patch)).toThrow(message);
  });
});

describe('apply_patch', () => {
  it('adds, updates, moves and deletes, and a moved file keeps its mode', async () => {
    const { use, get, shell, pathOf } = await openWorkbench({ files: { a: '1\n', run: 'x\n', '-gone': '\0' } });
    await shell('chmod +x run');
    const input = patchOf(
      '*** Add File: new/$(file)\n+one\n+',
      '*** Update File: a\n-1\n+2',
      '*** Update File: ./a\n-2\n+3',
      '*** Update File: run\n*** Move to: bin/run\n-x\n+y',
      '*** Delete File: -gone',
    );
    expect(await use('apply_patch', { input })).toEqual(success(/Moved run to bin\/run\.\nDeleted -gone\.$/));
    expect(['new/$(file)', 'a', 'run', 'bin/run', '-gone'].map(get)).toEqual(['one\n\n', '3\n', null, 'y\n', null]);
    expect(statSync(pathOf('bin/run')).mode & 0o100).toBeTruthy();
  });

  it('changes no file unless it can change all', async () => {
    const { use, get } = await openWorkbench({ files: { a: '1\n', b: 'let total = 1;\n', 'folder/c': '' } });
    for (const [last, message] of [
      ['*** Update File: b\n-let total = 2;', /not in b:\nlet total = 2;\nThe nearest.*\nlet total = 1;/],
      ['*** Update File: missing\n-x', /missing does not exist/],
      ['*** Delete File: missing', /missing does not exist/],
      ['*** Delete File: folder', /is a folder/],
      ['*** Update File: b\n*** Move to: a', /a exists/],
      ['*** Update File: new\n*** Move to: newer', /final name/],
      ['*** Add File: b/under-a-file\n+x', /Cannot write.*not a folder/],
    ]) {
      const input = patchOf('*** Delete File: folder/c', '*** Update File: a\n-1\n+2', '*** Add File: new\n+x', last);
      expect(await use('apply_patch', { input })).toEqual(problem(message));
      expect(['a', 'new', 'folder/c'].map(get)).toEqual(['1\n', null, '']);
    }
  });
});
