import { type Command, Option } from 'commander';
import { collect, command, examples, exitingWith, JSON_OPTION, parsePort, withFile } from './parts.ts';

export function addSettingUp(program: Command): void {
  command(program, 'demo', 'watch the whole pipeline work on a sample repository')
    .option('--once', 'take one card to review, print the result and exit')
    .option('--port <number>', "the HTTP API's port (default: 4646, or any free one with --once)", parsePort)
    .action(exitingWith(async (options) => (await import('../commands/demo.ts')).demo(options)));

  command(program, 'init', 'write a workflow for this repository, asking about whatever the flags leave open')
    .option('-y, --yes', 'ask nothing, and take what was detected; as when there is no terminal')
    .option('--force', 'replace the file if it exists')
    .addOption(
      new Option('--tracker <kind>', 'the board (default: linear with --team)').choices(['local', 'linear', 'github']),
    )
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
    .action(exitingWith(async (options) => (await import('../commands/init.ts')).init(options)));

  command(program, 'check [file]', 'validate a workflow, offline and with no secrets')
    .option(...JSON_OPTION)
    .action(
      exitingWith(async (file, options) => (await import('../commands/check.ts')).check(withFile(file, options))),
    );

  command(program, 'doctor [file]', 'try every connection, model and image, and run setup and the checks on the base')
    .option('--live', 'also write: a scratch issue, branch and pull request, removed again, and one notification')
    .option(...JSON_OPTION)
    .addHelpText('after', examples('drover doctor', 'drover doctor --live'))
    .action(
      exitingWith(async (file, options) => (await import('../commands/doctor.ts')).doctor(withFile(file, options))),
    );
}
