import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { branchName } from '../../core/text/branch-name.ts';
import { ISSUE, seeded, workflowWith } from './support/fixtures.ts';

const AWKWARD = [
  '.',
  '..',
  '/',
  '-',
  '.lock',
  '.LOCK',
  '@{',
  '@',
  '~^:?*[\\',
  ' ',
  '\n',
  'HEAD',
  'é',
  '日本',
  '🙂',
  'x'.repeat(70),
  'ENG-1',
  'eng-12 ',
  'v2',
];
const texts = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: fc.constantFrom(...AWKWARD) }));
const variables = fc.constantFrom(
  (issue) => issue.identifier,
  (issue) => issue.title,
  (_, slug) => slug,
);
const patterns = fc
  .array(
    fc.oneof(
      variables,
      texts.map((text) => () => text),
    ),
    { maxLength: 5 },
  )
  .map((parts) => ({
    branch: (issue, slug) => parts.map((part) => part(issue, slug)).join(''),
  }));

describe('a branch name', () => {
  it.each([
    ['Fix the login', 'drover/eng-1-fix-the-login'],
    ["Don't crash on café/../.lock", 'drover/eng-1-dont-crash-on-cafe-lock'],
    ['日本語', 'drover/eng-1'],
    ['word '.repeat(50), `drover/eng-1${'-word'.repeat(8)}`],
  ])('for %j is %s', (title, name) => {
    expect(branchName(workflowWith(), { ...ISSUE, title }, 1).toLowerCase()).toBe(name);
  });

  it('is one that git accepts, whatever the title and the pattern', () => {
    const property = fc.property(patterns, texts, fc.constantFrom(1, 2), (pattern, title, number) => {
      const name = branchName(pattern, { ...ISSUE, title }, number);
      expect(spawnSync('git', ['check-ref-format', '--branch', name]).status, name).toBe(0);
    });
    fc.assert(property, seeded(100));
  });

  it('differs between issues, even where their titles name each other', () => {
    const titles = fc.oneof(texts, fc.constant('Split ENG-1 from ENG-12'));
    const property = fc.property(patterns, titles, (pattern, title) => {
      const [one, other] = ['ENG-1', 'ENG-12'].map((identifier) =>
        branchName(pattern, { ...ISSUE, identifier, title }, 1),
      );
      expect(one.toLowerCase()).not.toBe(other.toLowerCase());
    });
    fc.assert(property, seeded(1_000));
  });
});
