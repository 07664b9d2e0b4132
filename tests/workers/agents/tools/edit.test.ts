import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { replacePassage } from '../../../../workers/agents/tools/editing/passage.ts';
import { openWorkbench, problem, success } from './workbench.ts';

const edit = (content, old, replacement) => replacePassage(content, { path: 'file', old, new: replacement }).content;

describe('edit', () => {
  it.each([
    ['takes the replacement literally', 'a b c', 'b', "$& $1 $$ $'", "a $& $1 $$ $' c"],
    ['keeps a byte order mark', '\ufeffa.*b', '\ufeffa.*', '', '\ufeffb'],
    ['gives new lines the ending of the file', 'a\r\nb\r\nc', 'c', 'x\ny', 'a\r\nb\r\nx\r\ny'],
    ['keeps mixed endings', 'a\r\nb\nc\r\nd\n', 'a\nb\nc', 'a\nb\nx\nc', 'a\r\nb\nx\nc\r\nd\n'],
    ['prefers an exact match', 'a  \nb\na\nb\n', 'a\nb', 'x', 'a  \nb\nx\n'],
    ['forgives trailing space, and leaves it', 'a \nb\t\nc \n', 'a\nb\n', 'a\nx\n', 'a \nx\nc \n'],
    ['forgives quotes, and folds no others', '“a” – it’s ‘b’\n', "it's", 'it is', '“a” – it is ‘b’\n'],
    ['removes whole lines', 'a\n  b \nc\n', 'b\n', '', 'a\nc\n'],
    [
      'adds missing indentation',
      '    if a:\n        b\n',
      'if a:\n    b',
      'if a:\n    if c:\n        b\n\nd',
      '    if a:\n        if c:\n            b\n\n    d\n',
    ],
    ['takes away too much', 'a\n  b\n', '    a\n      b', '    a\n      x\n  y', 'a\n  x\ny\n'],
    [
      'turns spaces into tabs',
      '\tif a {\n\t}\n',
      'if a {\n}',
      'if a {\n  /*\n   */\n}',
      '\tif a {\n\t\t/*\n\t\t */\n\t}\n',
    ],
    ['turns tabs into spaces', 'a\n  b\n', 'a\n\tb', 'a\n\tb\n\t\tc', 'a\n  b\n    c\n'],
    ['keeps the width of a level', 'a\n    b\n', 'a\n  b', 'a\n  b\n    c', 'a\n    b\n        c\n'],
    [
      'allows for a first line that was trimmed',
      '  a \n    b\n',
      'a\n    b',
      'x\n    y\n      z',
      '  x\n    y\n      z\n',
    ],
  ])('%s', (_, content, old, replacement, expected) => {
    expect(edit(content, old, replacement)).toBe(expected);
  });

  it.each([
    ['a\na\na', 'a', 'b', /occurs 3 times in file \(line 1, 2, 3\).*until it is unique/],
    ['aaa', 'aa', 'b', /occurs 2 times/],
    ['a'.repeat(99), 'a', 'b', /more than 10 times/],
    ['  a\n  b\n\ta\n\tb\n', 'a\nb', 'c', /occurs 2 times/],
    ['a', 'b', 'c', /is not in file.*Read the file/],
    ['a\n\nb', '  ', 'c', /is not in file/],
    ['if a\n  real\nend\n', 'if a\n  imagined\nend', 'c', /is not in file/],
    ['a', 'a', 'a', /are the same/],
    ['x\nconst total = sum(items);\ny', 'const total = add(items);', '', /line 2.*\nconst total = sum\(items\);$/],
  ])('refuses to guess in %j at %j', (content, old, replacement, message) => {
    expect(() => edit(content, old, replacement)).toThrow(message);
  });

  it('leaves a file with very many lines to the shell', () => {
    expect(edit(`a${'\n'.repeat(200_000)}`, 'a', 'b')).toHaveLength(200_001);
    expect(() => edit(`a${'\n'.repeat(200_001)}`, 'a', 'b')).toThrow(/over 200,000 lines.*`bash`/);
  });

  it('writes the file, says where, and leaves it alone if it refuses', async () => {
    const { use, get } = await openWorkbench({ files: { text: '\ufeffa\r\nb \r\n', binary: 'a\0' } });
    expect(await use('edit', { path: 'text', old: 'b\n', new: 'c\n' })).toEqual(success(/at line 2.*differed/));
    expect(await use('edit', { path: 'text', old: 'b', new: 'd' })).toEqual(problem(/is not in text/));
    expect(get('text')).toBe('\ufeffa\r\nc\r\n');
    expect(await use('write', { path: 'text/a', content: '' })).toEqual(problem(/not a folder\. Check the path/));
    expect(await use('edit', { path: 'binary', old: 'a', new: 'b' })).toEqual(problem(/not UTF-8 text/));
  });
});

describe('for any file, edit', () => {
  const textOf = (units, limits) => fc.string({ unit: fc.constantFrom(...units), ...limits });
  const untidyLine = fc.record({
    indent: textOf([' ', '\t'], { maxLength: 3 }),
    words: textOf(['a', '’', '“', '—', '$&', '😀', ' b']),
    space: textOf([' ', '\t'], { maxLength: 2 }),
    end: fc.constantFrom('\n', '\r\n'),
  });
  const bom = fc.constantFrom('', '\ufeff');
  const retyped = (text) => text.replaceAll('’', "'").replaceAll('“', '"').replaceAll('—', '-');

  it('is a plain replacement if the passage occurs once, and a refusal if it occurs more often', () => {
    const text = (minLength) => textOf(['a', 'b', ' ', '\n', '’', '😀'], { minLength });
    fc.assert(
      fc.property(
        bom,
        text(0),
        text(1),
        text(0),
        text(0),
        fc.boolean(),
        (mark, head, old, tail, replacement, isCrlf) => {
          const whole = head + old + tail;
          fc.pre(old !== replacement);
          const inFile = (plain) => mark + (isCrlf && whole.includes('\n') ? plain.replaceAll('\n', '\r\n') : plain);
          const attempt = () => edit(inFile(whole), old, replacement);
          if (whole.indexOf(old) === whole.lastIndexOf(old)) expect(attempt()).toBe(inFile(head + replacement + tail));
          else expect(attempt).toThrow(/occurs/);
        },
      ),
      { numRuns: 1_000 },
    );
  });

  it('changes no byte but in the one line, however the passage around it was retyped', () => {
    const lines = fc.array(untidyLine, { minLength: 1, maxLength: 4 });
    fc.assert(
      fc.property(
        bom,
        fc.tuple(lines, lines, untidyLine, lines, lines),
        (mark, [head, above, changed, below, tail]) => {
          const all = [...head, ...above, changed, ...below, ...tail];
          const numbered = all.map((line, index) => ({ ...line, words: `<${index}>${line.words}` }));
          const raw = numbered.map(({ indent, words, space, end }) => indent + words + space + end);
          const passage = numbered.slice(head.length, -tail.length).map(({ words }) => retyped(words));
          const result = edit(mark + raw.join(''), passage.join('\n'), passage.with(above.length, 'new').join('\n'));

          const resultLines = result.slice(mark.length).split(/(?<=\n)/);
          const at = head.length + above.length;
          expect(result.startsWith(mark)).toBe(true);
          expect(resultLines.toSpliced(at, 1)).toEqual(raw.toSpliced(at, 1));
          expect(resultLines[at]).toMatch(/^[ \t]*new\r?\n$/);
        },
      ),
      { numRuns: 500 },
    );
  });

  it('gives the same result if the passage and its replacement are both shifted sideways', () => {
    const depths = fc.array(fc.nat(3), { minLength: 2, maxLength: 5 });
    fc.assert(
      fc.property(depths, depths, fc.nat(3), fc.nat(3), (old, replacement, inFile, asWritten) => {
        const block = (levels, name, shift) =>
          levels.map((depth, index) => `${'  '.repeat(depth + shift)}${name}${index};`).join('\n');
        const file = (middle) => `start\n${middle}\nend\n`;
        const written = (levels, name) => block(levels, name, asWritten);
        expect(edit(file(block(old, 'old', inFile)), written(old, 'old'), written(replacement, 'new'))).toBe(
          file(block(replacement, 'new', inFile)),
        );
      }),
      { numRuns: 1_000 },
    );
  });
});
