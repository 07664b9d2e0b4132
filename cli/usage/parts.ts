/** What the commands' declarations are made of. Each imports its own code, so that `--help` loads none of it. */

import { type Command, InvalidArgumentError } from 'commander';

export const JSON_OPTION = ['--json', 'print the result as JSON'] as const;

export function numberThat(fits: (value: number) => boolean, wanted: string) {
  return (text: string): number => {
    if (!/^(\d+\.?\d*|\.\d+)$/.test(text) || !fits(Number(text))) throw new InvalidArgumentError(`Give ${wanted}.`);
    return Number(text);
  };
}

export const parseCount = numberThat((count) => Number.isSafeInteger(count) && count > 0, 'a whole number above 0');

export function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

export function parseHost(text: string): string {
  // Node takes an empty address to mean every interface.
  if (text.trim() === '') throw new InvalidArgumentError('Give an address, such as 127.0.0.1.');
  return text;
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}

export function command(program: Command, signature: string, description: string): Command {
  return program
    .command(signature)
    .description(description)
    .option('--workflow <file>', 'the workflow file', 'WORKFLOW.md')
    .option('--data-dir <dir>', "where to keep data (default: a folder per workflow in the user's state directory)");
}

/** For a command that also takes the workflow as its argument. */
export function withFile<Options extends { workflow: string }>(file: string | undefined, options: Options): Options {
  return { ...options, workflow: file ?? options.workflow };
}

export function exitingWith<Args extends unknown[]>(action: (...args: Args) => Promise<number>) {
  return async (...args: Args): Promise<void> => {
    process.exitCode = await action(...args);
  };
}
