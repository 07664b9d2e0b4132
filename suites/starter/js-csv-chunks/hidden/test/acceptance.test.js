import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CsvReader } from '../src/csv-reader.js';

function read(chunks) {
  const reader = new CsvReader();
  return [...chunks.flatMap((chunk) => reader.push(chunk)), ...reader.end()];
}

function* cuts(text) {
  yield [...text];
  for (let at = 0; at <= text.length; at++) yield [text.slice(0, at), '', text.slice(at)];
}

const VALID = [
  ['', []],
  [
    'a,b\r\nc,d\r\n',
    [
      ['a', 'b'],
      ['c', 'd'],
    ],
  ],
  [
    'a,\n,\n',
    [
      ['a', ''],
      ['', ''],
    ],
  ],
  ['a,', [['a', '']]],
  ['"a,b","c\nd","e\r\nf"\r\n', [['a,b', 'c\nd', 'e\r\nf']]],
  ['"say ""hi""",""""\n', [['say "hi"', '"']]],
  ['5" nail, "x" \n', [['5" nail', ' "x" ']]],
  ['a\n\n\r\nb', [['a'], ['b']]],
  ['""\r\n""', [[''], ['']]],
  ['"a\n\nb"', [['a\n\nb']]],
  ['"a\r"\n', [['a\r']]],
  ['\ufeff"a"\n\ufeffb', [['a'], ['\ufeffb']]],
];

for (const [text, rows] of VALID) {
  test(`reads ${JSON.stringify(text)} wherever it is cut`, () => {
    for (const chunks of cuts(text)) assert.deepEqual(read(chunks), rows);
  });
}

for (const text of ['a,"b', '"a""\n', '"a"b\n', '"a" ,b\n']) {
  test(`rejects ${JSON.stringify(text)}`, () => {
    for (const chunks of cuts(text)) assert.throws(() => read(chunks), SyntaxError);
  });
}

test('does not hold rows back until the end', () => {
  assert.deepEqual(new CsvReader().push('"a"\r\nb\n"c'), [['a'], ['b']]);
});
