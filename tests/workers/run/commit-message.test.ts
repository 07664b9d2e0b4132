import { describe, expect, it } from 'vitest';
import { commitMessage, commitSubject } from '../../../core/run/commit-message.ts';

describe('commitSubject', () => {
  it.each([
    ['Add a fixture for failed logins', 'feat: add a fixture for failed logins'],
    ['Fix the crash on start', 'fix: fix the crash on start'],
    ['Update the README', 'docs: update the README'],
    ['Move fixtures', 'chore: move fixtures'],
    ['API keys are wrong', 'fix: API keys are wrong'],
    ['refactor(api)!: split it', 'refactor(api)!: split it'],
    ['Fix: the crash', 'fix: the crash'],
  ])('follows Conventional Commits where most commits do: %s', (title, subject) => {
    expect(commitSubject(title, ['feat: a', 'fix(ui): b', 'Release 1.0'])).toBe(subject);
  });

  it.each([[[]], [['feat: a', 'Add b']]])('leaves a title alone after %j', (subjects) => {
    expect(commitSubject('Add a greeting', subjects)).toBe('Add a greeting');
  });

  it('is one line of bounded length, and never empty', () => {
    expect(commitSubject(' Two\r\n\tlines\0\u001b ', [])).toBe('Two lines');
    expect(commitSubject('😀'.repeat(500), [])).toBe('😀'.repeat(120));
    expect(commitSubject(' \n', [])).toBe('Update files');
  });
});

describe('commitMessage', () => {
  const author = { name: 'Robin', email: 'robin@example.com' };

  it('ends in trailers, with a sign-off if that is set', () => {
    expect(commitMessage('Greet', ' Why.\n', 'ENG-1', { author, signOff: false })).toBe(
      'Greet\n\nWhy.\n\nRefs: ENG-1\n',
    );
    expect(commitMessage('Greet', '', 'ENG-1', { author, signOff: true })).toBe(
      'Greet\n\nRefs: ENG-1\nSigned-off-by: Robin <robin@example.com>\n',
    );
  });

  it("lets the agent's words close no issue, mention nobody, and run to no great length", () => {
    const message = commitMessage('Fixes #12', `Ask @ana.\0 ${'long '.repeat(9_000)}`, 'ENG-1', { author });
    for (const text of ['Fixes #12', '@ana', '\0']) expect(message).not.toContain(text);
    expect(message.length).toBeLessThan(9_000);
  });

  it.each(['[skip ci]', '[CI SKIP]', '[no ci]', '[skip actions]', 'skip-checks: true'])(
    'does not pass on %s',
    (words) => {
      expect(commitMessage('Greet', words, 'ENG-1', { author })).not.toContain(words);
    },
  );
});
