import { describe, expect, it } from 'vitest';
import { scratchDir } from '../../../support/scratch.ts';
import { openWorkbench, problem, success } from './workbench.ts';

describe('read', () => {
  it('pages through a file by lines and by size, losing nothing', async () => {
    const { use } = await openWorkbench();
    const lines = Array.from({ length: 2_600 }, (_, index) => `${index}${index < 2_000 ? '' : 'x'.repeat(100)}\n`);
    await use('write', { path: 'long', content: lines.join('') });
    const pages = [];
    for (let offset = 1; offset; ) {
      const { output } = await use('read', { path: 'long', offset });
      const [, page, next] = /^(.*?)(?:\[Lines \d+ to \d+ of 2600\. Go on with offset (\d+)\.\])?$/s.exec(output);
      pages.push(page);
      offset = Number(next);
    }
    expect(pages).toHaveLength(3);
    expect(pages.join('')).toBe(lines.join(''));
    expect(await use('read', { path: 'long', offset: 2, limit: 1 })).toEqual(
      success('1\n[Lines 2 to 2 of 2600. Go on with offset 3.]'),
    );
    expect(await use('read', { path: 'long', offset: 2_601 })).toEqual(problem(/has only 2,600 lines/));
  });

  it('says what to do about a path that it cannot show', async () => {
    const files = { empty: '', binary: Buffer.of(255), wide: '0'.repeat(60_000), 'src/parser.ts': '', 'src/.env': '' };
    const { use } = await openWorkbench({ files: { ...files, 'src/lib/a': '' } });
    expect(await use('read', { path: 'empty', offset: null })).toEqual(success('[The file is empty.]'));
    for (const [path, message] of Object.entries({
      src: /is a folder.*\nlib\/\nparser\.ts\n\.env$/,
      'src/praser.ts': /does not exist\. Did you mean src\/parser\.ts\?/,
      'lib/Parser.js': /Did you mean src\/parser\.ts\?/,
      'nothing-like-it': /does not exist\. Find it with `search`/,
      binary: /not UTF-8 text/,
      wide: /Line 1 is too long/,
    })) {
      expect(await use('read', { path })).toEqual(problem(message));
    }
  });
});

describe('search', () => {
  async function openRepository() {
    const bench = await openWorkbench({
      files: {
        '.gitignore': 'deps\n*.log\n',
        'src/café.ts': 'before\nneedle 1\nafter\n',
        'src/deep/b.tsx': 'NEEDLE 2\n',
        'src/empty.ts': '',
        'src/deleted.ts': 'needle\n',
        'kept anyway.log': 'needle 3\n',
        'ignored.log': 'needle 4\n',
        'deps/lib/index.js': 'needle 5\n',
        binary: 'needle\0',
      },
    });
    await bench.shell(
      'git add src && git add --force kept* && rm src/deleted.ts && echo "needle -6 \\$(x)" >untracked',
    );
    return { ...bench, found: async (input) => (await bench.use('search', input)).output.split('\n') };
  }

  it('finds text in tracked and new files, and in ignored ones only by name', async () => {
    const { found, shell } = await openRepository();
    expect(await found({ pattern: 'needle' })).toEqual([
      'kept anyway.log:1:needle 3',
      'src/café.ts:2:needle 1',
      'untracked:1:needle -6 $(x)',
    ]);
    expect(await found({ pattern: '-\\d \\$\\(x\\)' })).toEqual(['untracked:1:needle -6 $(x)']);
    expect(await found({ pattern: 'needle', path: 'src/deep', ignore_case: true })).toEqual([
      'src/deep/b.tsx:1:NEEDLE 2',
    ]);
    expect(await found({ pattern: 'needle', glob: '*.ts', context: 1 })).toHaveLength(3);
    expect(await found({ pattern: 'needle', path: 'deps' })).toEqual(['deps/lib/index.js:1:needle 5']);
    expect(await found({ pattern: 'needle', path: 'ignored.log' })).toEqual(['ignored.log:1:needle 4']);
    const outside = scratchDir();
    await shell(`echo needle >${outside}/note`);
    expect(await found({ pattern: 'needle', path: outside })).toEqual([`${outside}/note:1:needle`]);
  });

  it('finds files by name', async () => {
    const { found, put } = await openRepository();
    expect(await found({ glob: '*.{ts,tsx}' })).toEqual(['src/café.ts', 'src/deep/b.tsx', 'src/empty.ts']);
    expect(await found({ glob: 'src/*/B*', ignore_case: true })).toEqual(['src/deep/b.tsx']);
    expect(await found({ glob: 'bin*' })).toEqual(['binary']);
    put({ '.gitignore': '*\n!untracked\n' });
    expect(await found({ glob: '{untracked,binary}' })).toEqual(['untracked']);
  });

  it('bounds its output, and explains an empty one', async () => {
    const { use } = await openWorkbench({ files: { many: 'hit\n'.repeat(5_000), wide: 'w'.repeat(2_000_000) } });
    expect(await use('search', { pattern: 'hit' })).toEqual(success(/many:200:hit\n\[200 of 5,000 lines\. Narrow/));
    expect(await use('search', { pattern: 'w' })).toEqual(success(/^wide:1:w{300,400}…/));
    expect(await use('search', { pattern: 'absent' })).toEqual(success(/Nothing was found/));
    expect(await use('search', { pattern: 'call(' })).toEqual(problem(/backslash/));
    expect(await use('search', { pattern: 'hit', path: 'nowhere' })).toEqual(problem(/nowhere does not exist/));
  });
});
