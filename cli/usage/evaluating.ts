import type { Command } from 'commander';

export function addEvaluating(program: Command): void {
  program.command('eval').description('measure workflows, models and agents on suites of cases');
}
