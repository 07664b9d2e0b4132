import { expect, it } from 'vitest';
import { asksIn, isSameAsk, sentencesOf } from '../../core/lessons/asks.ts';

/** Each list asks for one thing, and no two ask for the same. The comments and their grouping are model-labelled. */
const GROUPS = {
  tests: [
    'Please add a test for this.',
    'This needs unit tests.',
    'Where are the tests?',
    "I don't see any coverage for the new branch",
    'Looks good, but can you write a regression test?',
    "The empty case isn't tested.",
    'Tests are missing.',
  ],
  changelog: ['You forgot the CHANGELOG.', 'Needs a changelog entry', 'Could you mention it in the release notes?'],
  docs: ['Update the README too.', 'The new flag is undocumented.', 'The docs should mention this.'],
  docComments: ['Add JSDoc to exported functions.', 'Missing docstring'],
  dependencies: ["Don't add dependencies without asking.", 'No new packages, please.'],
  debugging: ['Remove the `console.log`.', 'There are some debug prints left', 'stray print statement'],
  deadCode: ['Unused import.', "Don't leave commented-out code.", 'This helper is never called.'],
  scope: ['This change is unrelated.', 'That belongs in a separate PR.', 'Out of scope, please revert.'],
  formatting: ['Run prettier, please.', 'The indentation is off.', 'Fix the lint warnings.'],
  errors: ["Don't swallow the exception.", 'Missing error handling', 'We should handle the failure here.'],
  constants: ["Don't hardcode the URL.", 'Magic number.', 'Move this into a named constant.'],
  any: ['No `any`, please.', 'Avoid `as any`.', "Don't use any here"],
  client: [
    'Use `apiClient` instead of fetch.',
    "Don't call fetch directly; we use apiClient for that.",
    'Requests should go through the apiClient, not fetch.',
  ],
  utc: [
    'Store dates in UTC.',
    'Timestamps must always be stored as UTC.',
    'Please save the date as UTC, not local time.',
  ],
  exports: [
    "We don't use default exports.",
    'Prefer named exports over default exports.',
    'Avoid the default export here.',
  ],
  translation: ['User-facing strings must be translated.', 'This user-facing string needs a translation.'],
};

const asks = (comment) => sentencesOf(comment).flatMap(asksIn);
const match = (a, b) => asks(a).some((one) => asks(b).some((other) => isSameAsk(one, other)));

it('matches comments that ask for one thing in different words, and no others', () => {
  const comments = Object.entries(GROUPS).flatMap(([group, list]) => list.map((comment) => ({ group, comment })));
  const mistakes = comments.flatMap((a, index) =>
    comments
      .slice(index)
      .filter((b) => match(a.comment, b.comment) !== (a.group === b.group))
      .map((b) => `${a.comment} | ${b.comment}`),
  );
  expect(mistakes).toEqual([]);
});

it('finds no request in courtesy, in praise, or in the business of any pull request', () => {
  const comments = [
    ...['LGTM', 'LGTM, thanks!', 'please fix', 'Please fix this.', 'Fix the typo please', 'See my comments above.'],
    ...['Please address the review comments.', 'Please rebase on main and resolve the conflicts.', 'Same here.'],
    ...['@drover retry', '/drover budget 20', '@drover please take another look', 'CI is failing, please fix.'],
    ...[
      'The tests are failing.',
      'Nice, clean implementation!',
      'Thanks for adding tests.',
      'Great, the changelog too.',
    ],
    ...['No need to add tests for this.', 'Tested locally, works for me.', "This doesn't work.", 'Why?', '👍', ''],
    ...['Please make the requested changes.', 'Needs more work.', 'Not ready to merge yet.', 'Can you try again?'],
    ...['Please address the remaining comments before merging.', 'A few small things, otherwise fine.'],
    ...['> Please add a test.\n\nDone.', '```\nPlease add a test.\n```', 'See https://example.com/add-a-test'],
  ];
  expect(comments.filter((comment) => asks(comment).length > 0)).toEqual([]);
});

it.each([
  ['Use tabs instead of spaces.', 'Use spaces instead of tabs.'],
  ['Add the trailing comma.', 'Remove the trailing comma.'],
  ['Update the changelog.', "Don't touch the changelog."],
  ['Use `lodash` here.', 'Never use `lodash`.'],
  ['Rename this variable to `total`.', 'Rename this variable to `owner`.'],
  ['The button should be blue.', 'The button should be disabled while it saves.'],
])('tells "%s" from "%s"', (a, b) => {
  expect([match(a, a), match(b, b), match(a, b)]).toEqual([true, true, false]);
});

it('takes each request of a comment by itself', () => {
  const comment =
    'Good start. Two things:\n\n- add tests and update the changelog\n- use `apiClient`, e.g. for the login';
  const found = Object.entries(GROUPS).filter(([, [example]]) => match(comment, example));
  expect(found.map(([group]) => group)).toEqual(['tests', 'changelog', 'client']);
});

it('keeps nothing that looks like a key, and cuts no sentence short', () => {
  const comment = `Never commit ghp_${'a1B2'.repeat(9)} again. Add a test ${'and more '.repeat(40)}please.`;
  expect(sentencesOf(comment)).toEqual(['Never commit [redacted] again.']);
});
