#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { Misconfiguration, Outage, Refusal } from '../core/errors.ts';
import { packageVersion } from '../support/package-files.ts';
import { redisRefusal } from '../support/redis-refusal.ts';
import { printable } from '../support/terminal.ts';
import { addEvaluating } from './usage/evaluating.ts';
import { addSettingUp } from './usage/setting-up.ts';
import { addWatching } from './usage/watching.ts';
import { addWorking } from './usage/working.ts';

function statusOfFailure(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (!(error instanceof Refusal)) {
    const outage = error instanceof Outage ? error : redisRefusal(error);
    console.error(outage ? printable(`error: ${outage.message}`) : error);
    return 1;
  }
  console.error(printable([`error: ${error.message}`, error.output?.trim(), error.fix].filter(Boolean).join('\n')));
  return error instanceof Misconfiguration ? 2 : 1;
}

const program = new Command('drover')
  .description('Move an issue to the ready column, and get a verified pull request.')
  .version(packageVersion())
  .showHelpAfterError('Add --help to see the choices.')
  .exitOverride();
addSettingUp(program.commandsGroup('Set up:'));
addWorking(program.commandsGroup('Work:'));
addWatching(program.commandsGroup('See what happens:'));
addEvaluating(program.commandsGroup('Measure:'));

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', (error) => (error.code === 'EPIPE' ? process.exit() : Promise.reject(error)));
await program.parseAsync().catch((error) => {
  process.exitCode = statusOfFailure(error);
});
// Libraries keep idle connections open for a while. Once the output is written, nothing is left to wait for.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
