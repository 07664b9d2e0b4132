import { type Command, InvalidArgumentError } from 'commander';
import { collect, command, examples, exitingWith, JSON_OPTION, parseCount } from './parts.ts';

function parseText(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It cannot be empty.');
  return text;
}

const REPEAT_OPTION = ['--repeat <count>', 'how many times the checks must fail before and pass after'] as const;

function withRecipe(making: Command): Command {
  return making
    .option('--suite <folder>', 'the suite to add to', parseText, 'evals')
    .option(
      '--test <command>',
      "the hidden check; {files} and {folders} stand for the change's own tests (default: the workflow's checks)",
      parseText,
    )
    .option(
      '--test-files <glob>',
      'which files are tests to run (default: those that look like tests); may be repeated',
      (glob, earlier?: string[]) => collect(parseText(glob), earlier),
    )
    .option(...REPEAT_OPTION, parseCount, 2);
}

export function addSuites(evaluating: Command): void {
  withRecipe(command(evaluating, 'add <issue>', 'make a case of a past task, with the tests of its work as the checks'))
    .option('--name <id>', "the case's id (default: from the issue's identifier and title)")
    .option(...JSON_OPTION)
    .addHelpText('after', examples('drover eval add ENG-12', 'drover eval add ENG-12 --test "pytest {files}"'))
    .action(exitingWith(async (issue, options) => (await import('../commands/eval-add.ts')).evalAdd(issue, options)));

  withRecipe(command(evaluating, 'mine [range]', 'make cases of commits whose tests fail before them and pass after'))
    .option(
      '--repo <repo>',
      "a URL, a path, or a label from the workflow (default: the workflow's repository)",
      parseText,
    )
    .option('--limit <count>', 'stop when this many of the commits have a case', parseCount, 20)
    .option('--max-lines <count>', 'drop commits that change more lines, tests aside', parseCount, 500)
    .option(...JSON_OPTION)
    .addHelpText(
      'after',
      examples(
        'drover eval mine --limit 5',
        'drover eval mine v1.2..main --test "npx vitest run {files}"',
        'drover eval mine HEAD~200.. --test "go test {folders}"',
      ),
    )
    .action(exitingWith(async (range, options) => (await import('../commands/eval-mine.ts')).evalMine(range, options)));

  command(evaluating, 'check <suite>', 'show that each case fails untouched and passes with its solution')
    .option(...REPEAT_OPTION, parseCount, 1)
    .option(...JSON_OPTION)
    .addHelpText('after', examples('drover eval check evals', 'drover eval check evals/eng-12-trim-names --repeat 5'))
    .action(
      exitingWith(async (suite, options) => (await import('../commands/eval-check.ts')).evalCheck(suite, options)),
    );
}
