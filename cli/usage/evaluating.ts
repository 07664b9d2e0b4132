import type { Command } from 'commander';
import { collect, command, examples, exitingWith, JSON_OPTION, numberThat, parseCount } from './parts.ts';
import { addSuites } from './suites.ts';

const MOST_TRIALS = 100;

const parseTrials = numberThat(
  (count) => Number.isInteger(count) && count >= 1 && count <= MOST_TRIALS,
  `a whole number from 1 to ${MOST_TRIALS}`,
);
const parseUsd = numberThat((usd) => usd > 0 && Number.isFinite(usd), 'an amount above 0, such as 25 or 0.50');

function parseShare(text: string): number {
  const whole = text.endsWith('%') ? 100 : 1;
  const parse = numberThat((share) => share <= whole, 'a share from 0 to 1, such as 0.8, or a percentage, such as 80%');
  return parse(text.replace(/%$/, '')) / whole;
}

export function addEvaluating(program: Command): void {
  const evaluating = program.command('eval').description('measure workflows, models and agents on suites of cases');

  command(evaluating, 'run <suite>', 'run a suite (a folder of cases, or "starter") with no board and no push')
    .option(
      '--variant <variant>',
      'what to compare: model:NAME, agent:NAME, a workflow file, or one of each with commas; may be repeated',
      collect,
    )
    .option('--trials <count>', 'how many times each variant tries each case', parseTrials, 1)
    .option('--max-usd <dollars>', 'the cap on the whole evaluation, over all resumes (default: 10)', parseUsd)
    .option('--max-tokens <count>', 'the same in tokens (default: 20000000 if a model has no price)', parseCount)
    .option('--out <folder>', 'where results go, and are resumed from (default: a folder in eval-results)')
    .option('--min-resolved <share>', 'exit 1 unless every variant resolves this share, such as 0.8 or 80%', parseShare)
    .option('--grader <model>', "also have one of the workflow's models judge each trial, within the cap")
    .option(...JSON_OPTION)
    .addHelpText(
      'after',
      examples(
        'drover eval run starter',
        'drover eval run evals --variant model:default --variant model:small --trials 3 --max-usd 50',
        'drover eval run evals --variant WORKFLOW.md --variant new-prompt.md',
        'drover eval run evals --min-resolved 80% --out results',
      ),
    )
    .action(exitingWith(async (suite, options) => (await import('../commands/eval-run.ts')).evalRun(suite, options)));

  addSuites(evaluating);
}
