import { type Command, Option } from 'commander';
import { command, examples, exitingWith, JSON_OPTION } from './parts.ts';

export function addWatching(program: Command): void {
  command(program, 'status', 'show what is running, what needs a person, and what today has cost')
    .option(...JSON_OPTION)
    .action(exitingWith(async (options) => (await import('../commands/status.ts')).status(options)));

  command(program, 'logs <issue>', "show each step of an issue's runs")
    .option('-f, --follow', 'go on showing steps until the issue is finished')
    .option('--json', 'print each event in full, as a line of JSON')
    .addHelpText('after', examples('drover logs ENG-12 -f'))
    .action(exitingWith(async (issue, options) => (await import('../commands/logs.ts')).logs(issue, options)));

  command(program, 'trace <issue>', "export an issue's runs, such as to one page that opens offline")
    .option('--run <id>', 'only this run, by its id or its number')
    .addOption(
      new Option('--format <format>', 'default: by the extension of --out, else html').choices([
        'html',
        'jsonl',
        'atif',
      ]),
    )
    .option('--out <path>', 'default: standard output, or ISSUE.html if that is a terminal')
    .addHelpText(
      'after',
      examples('drover trace ENG-12', 'drover trace ENG-12 --run 2 --format atif --out trajectory.json'),
    )
    .action(exitingWith(async (issue, options) => (await import('../commands/trace.ts')).trace(issue, options)));

  command(program, 'report [issue]', 'show how much of the work merges, what it costs, and why it fails')
    .option('--since <when>', 'such as 7d, 4w, 2026-01-01 or all (default: 30d, or all for one issue)')
    .option('--until <day>', 'the last UTC day of the period (default: today)')
    .option(...JSON_OPTION)
    .addHelpText(
      'after',
      examples(
        'drover report --since 7d',
        'drover report --since 2026-01-01 --until 2026-01-31 --json',
        'drover report ENG-12',
      ),
    )
    .action(exitingWith(async (issue, options) => (await import('../commands/report.ts')).report(issue, options)));

  command(
    program,
    'audit',
    'set the access that the workflow declares against what agents used; exits 1 if it has widened',
  )
    .option('--accept', 'take the present authority as the one that later audits are compared with')
    .option(...JSON_OPTION)
    .action(exitingWith(async (options) => (await import('../commands/audit.ts')).audit(options)));
}
