import assert from 'node:assert/strict';
import { test } from 'node:test';
import { slug } from '../src/slug.js';

test('joins words with hyphens', () => assert.equal(slug('Up the ridge'), 'up-the-ridge'));
test('drops punctuation', () => assert.equal(slug('Rain, again!'), 'rain-again'));
test('drops accents', () => assert.equal(slug('Mer de Glace en été'), 'mer-de-glace-en-ete'));
