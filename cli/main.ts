#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { Misconfiguration, Refusal } from '../core/errors.ts';
import { packageFile } from '../support/package-files.ts';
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
    .version(JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version)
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

  command(program, 'check [file]', 'validate a workflow, offline and with no secrets')
    .option('--json', 'print the result as JSON')
    .action(async (file, options) => {
      status = await (await import('./commands/check.ts')).check({ ...options, workflow: file ?? options.workflow });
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

process.exitCode = await run(process.argv).catch(statusOfFailure);
// Libraries keep idle connections open for a while. Once the output is written, nothing is left to wait for.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
