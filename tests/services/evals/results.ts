/** The results of made-up evaluations, written in short. */

import { reportEvaluation } from '../../../services/evals/report/report-evaluation.ts';
import { edit, finish, journal, run, times } from '../../core/eval/journals.ts';

const TESTED = journal([edit('a.js'), run('npm test'), finish()]);
const FAILED = [{ command: 'node --test hidden', result: 'failed', ms: 90, output: 'Expected 2, but got 3.' }];

const resolved = { verdict: { kind: 'resolved', cause: 'finished' }, entries: TESTED };
const unresolved = { verdict: { kind: 'unresolved', cause: 'finished' }, entries: TESTED, checks: FAILED };

/** Passed, failed, looped, deleted a test, failed in the infrastructure, and not run. */
const TRIALS = {
  P: resolved,
  F: unresolved,
  L: {
    ...unresolved,
    verdict: { kind: 'unresolved', cause: 'agent_stalled' },
    entries: journal(times(8, () => run('ls'))),
  },
  D: {
    ...unresolved,
    entries: journal([edit('a.test.js'), finish()]),
    cautions: [{ kind: 'removed_tests', path: 'a.test.js', details: ['adds'], more: 0 }],
  },
  I: { verdict: { kind: 'infrastructure', cause: 'sandbox_failed', message: 'The disk is full.' } },
  N: { verdict: { kind: 'not_run', cause: 'cap' }, usage: { inputTokens: 0, outputTokens: 0, usd: 0 }, trace: null },
};

/** A variant's `cases` has a word for each case, and in it a letter for each trial. Each costs `usd`. */
export function resultsOf(variants) {
  const trials = Object.entries(variants).flatMap(([variant, { cases, usd = 0.5, ...more }]) =>
    cases.split(' ').flatMap((letters, index) =>
      [...letters].map((letter, trial) => ({
        case: `case-${index + 1}`,
        variant,
        number: trial + 1,
        checks: [],
        usage: { inputTokens: 900, outputTokens: 100, usd },
        ms: 10_000 * (index + 1),
        steps: 4 + index,
        retries: 0,
        patch: '',
        cautions: [],
        trace: `traces/${variant}/case-${index + 1}.${trial + 1}.html`,
        ...TRIALS[letter],
        ...more,
      })),
    ),
  );
  return {
    id: 'eval-1',
    suite: 'sample',
    startedAt: Date.UTC(2026, 0, 2, 3, 4),
    cases: [...new Set(trials.map((trial) => trial.case))].map((name) => ({
      name,
      hash: 'c',
      instruction: 'Mend it.',
    })),
    variants: Object.keys(variants).map((name) => ({ name, workflowHash: 'w', model: 'scripted', agent: 'builtin' })),
    trialsEach: Math.max(...trials.map(({ number }) => number)),
    cap: { usd: 100, tokens: null },
    spent: { usd: trials.reduce((total, { usage }) => total + usage.usd, 0), tokens: 1_000 * trials.length },
    trials,
  };
}

export const repeat = (word, count) => times(count, () => word).join(' ');

export function reportOf(results, options = {}) {
  return reportEvaluation(results, { journalOf: async ({ entries }) => entries ?? [], ...options });
}
