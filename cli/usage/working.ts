import { type Command, Option } from 'commander';
import { collect, command, examples, exitingWith, parseHost, parsePort, withFile } from './parts.ts';

export function addWorking(program: Command): void {
  command(program, 'start [file]', 'run the service')
    .addOption(new Option('--role <role>', 'which part to run').choices(['all', 'control', 'worker']).default('all'))
    .option('--host <address>', 'the address to listen on (default: server.host)', parseHost)
    .option('--port <number>', "the HTTP API's port (default: server.port); a worker serves only /healthz", parsePort)
    .action(
      exitingWith(async (file, options) => (await import('../commands/start.ts')).start(withFile(file, options))),
    );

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
    .action(exitingWith(async (task, options) => (await import('../commands/run.ts')).run(task, options)));

  command(program, 'pause', 'park every run, on every machine, at its next step').action(
    exitingWith(async (options) => (await import('../commands/pause.ts')).pause(options)),
  );

  command(program, 'resume', 'let paused runs go on').action(
    exitingWith(async (options) => (await import('../commands/pause.ts')).resume(options)),
  );
}
