import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CsvReader } from '../src/csv-reader.js';

test('returns each row once it is complete', () => {
  const reader = new CsvReader();
  assert.deepEqual(reader.push('id,name\n1,Ke'), [['id', 'name']]);
  assert.deepEqual(reader.push('ttle'), []);
  assert.deepEqual(reader.end(), [['1', 'Kettle']]);
});

test('reads a comma in quotes', () => {
  assert.deepEqual(new CsvReader().push('1,"Kettle, red"\n'), [['1', 'Kettle, red']]);
});
