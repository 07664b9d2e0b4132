#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { Misconfiguration, Refusal } from '../core/errors.ts';
import { packageVersion } from '../support/package-files.ts';
import { printable } from '../support/terminal.ts';

// Each command imports its own code, so that `--help` loads none of it.

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

function parseHost(text: string): string {
  // Node takes an empty address to mean every interface.
  if (text.trim() === '') throw new InvalidArgumentError('Give an address, such as 127.0.0.1.');
  return text;
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}

function command(program: Command, signature: string, description: string): Command {
  return program
    .command(signature)
    .description(description)
    .option('--workflow <file>', 'the workflow file', 'WORKFLOW.md')
    .option('--data-dir <dir>', "where to keep data (default: a folder per workflow in the user's state directory)");
}

async function run(argv: string[]): Promise<number> {
  let status = 0;
  const program = new Command('drover')
    .description('Move an issue to the ready column, and get a verified pull request.')
    .version(packageVersion())
    .showHelpAfterError('Add --help to see the choices.')
    .exitOverride();

  command(program, 'start [file]', 'run the service')
    .addOption(new Option('--role <role>', 'which part to run').choices(['all', 'control', 'worker']).default('all'))
    .option('--host <address>', 'the address to listen on (default: server.host)', parseHost)
    .option('--port <number>', "the HTTP API's port (default: server.port); a worker serves only /healthz", parsePort)
    .action(async (file, options) => {
      status = await (await import('./commands/start.ts')).start({ ...options, workflow: file ?? options.workflow });
    });

  command(program, 'demo', 'watch the whole pipeline work on a sample repository')
    .option('--once', 'take one card to review, print the result and exit')
    .option('--port <number>', "the HTTP API's port (default: 4646, or any free one with --once)", parsePort)
    .action(async (options) => {
      status = await (await import('./commands/demo.ts')).demo(options);
    });

  program
    .command('init')
    .description('write a workflow for this repository, asking about whatever the flags leave open')
    .option('--workflow <file>', 'the file to write', 'WORKFLOW.md')
    .option('-y, --yes', 'ask nothing, and take what was detected; as when there is no terminal')
    .option('--force', 'replace the file if it exists')
    .addOption(new Option('--tracker <kind>', 'the board (default: linear with --team)').choices(['local', 'linear']))
    .option('--team <key>', "the Linear team's key or name")
    .option('--ready <column>', 'the column that starts work')
    .option('--create-columns', 'create the columns that the team lacks')
    .option('--endpoint <url>', "the board's API, if it is not at the usual address")
    .option('--repo <url>', 'a git URL or a folder (default: the remote, else this folder)')
    .option('--base <branch>', 'the branch that work starts from')
    .option('--image <name>', "the sandbox's image, or the path of a Dockerfile")
    .option('--setup <command>', 'installs the dependencies, without root; may be repeated', collect)
    .option('--check <command>', 'must pass before a pull request is opened; may be repeated', collect)
    .option('--model <name>', 'a model at OpenAI, or at OPENAI_BASE_URL')
    .addHelpText('after', examples('drover init', 'drover init --yes --team ENG --create-columns --check "make test"'))
    .action(async (options) => {
      status = await (await import('./commands/init.ts')).init(options);
    });

  command(program, 'check [file]', 'validate a workflow, offline and with no secrets')
    .option('--json', 'print the result as JSON')
    .action(async (file, options) => {
      status = await (await import('./commands/check.ts')).check({ ...options, workflow: file ?? options.workflow });
    });

  command(program, 'doctor [file]', 'try every connection, model and image, and run setup and the checks on the base')
    .option('--live', 'also write: a scratch issue, branch and pull request, removed again, and one notification')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', examples('drover doctor', 'drover doctor --live'))
    .action(async (file, options) => {
      status = await (await import('./commands/doctor.ts')).doctor({ ...options, workflow: file ?? options.workflow });
    });

  command(
    program,
    'run [task]',
    'take one task to a verified branch, with no board; - reads the task from standard input',
  )
    .option(
      '--label <name>',
      'as on an issue: chooses a repository, model:NAME or agent:NAME; may be repeated',
      collect,
    )
    .addOption(
      new Option('--continue <name>', 'go on with an earlier task, and tell its agent [task]').conflicts('label'),
    )
    .option('--json', 'print only the result, as JSON')
    .addHelpText(
      'after',
      examples(
        'drover run "Fix the failing test in src/slug.js"',
        'drover run --continue run_4821 "Use a map instead"',
      ),
    )
    .action(async (task, options) => {
      status = await (await import('./commands/run.ts')).run(task, options);
    });

  command(program, 'status', 'show what is running, what needs a person, and what today has cost')
    .option('--json', 'print the result as JSON')
    .action(async (options) => {
      status = await (await import('./commands/status.ts')).status(options);
    });

  command(program, 'logs <issue>', "show each step of an issue's runs")
    .option('-f, --follow', 'go on showing steps until the issue is finished')
    .option('--json', 'print each event in full, as a line of JSON')
    .addHelpText('after', examples('drover logs ENG-12 -f'))
    .action(async (issue, options) => {
      status = await (await import('./commands/logs.ts')).logs(issue, options);
    });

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
    .action(async (issue, options) => {
      status = await (await import('./commands/trace.ts')).trace(issue, options);
    });

  command(program, 'pause', 'park every run, on every machine, at its next step').action(async (options) => {
    status = await (await import('./commands/pause.ts')).pause(options);
  });

  command(program, 'resume', 'let paused runs go on').action(async (options) => {
    status = await (await import('./commands/pause.ts')).resume(options);
  });

  command(
    program,
    'audit',
    'set the access that the workflow declares against what agents used; exits 1 if it has widened',
  )
    .option('--accept', 'take the present authority as the one that later audits are compared with')
    .option('--json', 'print the result as JSON')
    .action(async (options) => {
      status = await (await import('./commands/audit.ts')).audit(options);
    });

  await program.parseAsync(argv);
  return status;
}

function statusOfFailure(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (!(error instanceof Refusal)) {
    console.error(error);
    return 1;
  }
  console.error(printable([`error: ${error.message}`, error.output?.trim(), error.fix].filter(Boolean).join('\n')));
  return error instanceof Misconfiguration ? 2 : 1;
}

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', (error) => (error.code === 'EPIPE' ? process.exit() : Promise.reject(error)));
process.exitCode = await run(process.argv).catch(statusOfFailure);
// Libraries keep idle connections open for a while. Once the output is written, nothing is left to wait for.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
