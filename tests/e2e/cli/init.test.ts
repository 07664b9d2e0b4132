import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFailed, onTestFinished } from 'vitest';
import { packageFile } from '../../../support/package-files.ts';
import { printable, shellWord } from '../../../support/terminal.ts';
import { startLinear } from '../../doubles/linear/server.ts';
import { checkoutWith, NEW_TEAM, NPM_PROJECT } from '../../services/init/support.ts';
import { hasPrograms } from '../../support/programs.ts';
import { git } from '../../support/repository.ts';
import { until } from '../../support/until.ts';
import { drover } from '../support/process.ts';

const [ENTER, DOWN, CTRL_C] = ['\r', '\x1b[B', '\x03'];
const WITH_NEW_COLUMNS = { ...NEW_TEAM, Ready: 'unstarted', 'Needs Input': 'started', Merging: 'started' };

async function scene() {
  const linear = await startLinear();
  linear.addTeam('WEB', 'Web', NEW_TEAM);
  const cwd = checkoutWith(NPM_PROJECT, { remote: 'git@github.com:acme/app.git' });
  return { linear, cwd, read: (file) => readFileSync(join(cwd, file), 'utf8') };
}

/** Runs `drover` in a pseudo-terminal, and types each reply once its question is on the screen. */
async function converse(cwd, args, exchanges) {
  const command = [process.execPath, packageFile('dist/cli/main.js'), ...args].map(shellWord).join(' ');
  const env = { PATH: process.env.PATH, TERM: 'xterm' };
  const child = spawn('script', ['-qec', `stty cols 120 rows 40; exec ${command}`, '/dev/null'], { cwd, env });
  const closed = once(child, 'close');
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    screen += text;
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  onTestFailed(() => console.log(printable(screen)));
  for (const [question, keys] of exchanges) {
    await until(() => printable(screen).includes(question));
    child.stdin.write(keys);
  }
  const [status] = await closed;
  return { status, screen: printable(screen) };
}

it('asks nothing with no terminal, writes a file that passes, and replaces it only by force', async () => {
  const { linear, cwd, read } = await scene();
  const options = { cwd, env: { LINEAR_API_KEY: linear.apiKey } };
  const init = (...args) => drover(['init', '--endpoint', linear.url, ...args], options);

  const { status, stdout } = await init('--team', 'WEB', '--create-columns');
  expect(status).toBe(0);
  expect(stdout).toMatch(/GITHUB_TOKEN.*OPENAI_API_KEY.*drover doctor.*drover start.*"Ready"/s);
  expect(linear.columns('WEB')).toEqual(WITH_NEW_COLUMNS);
  expect(read('WORKFLOW.md') + stdout).not.toContain(linear.apiKey);
  const env = { ...options.env, GITHUB_TOKEN: 'a', OPENAI_API_KEY: 'b' };
  expect(await drover(['check'], { cwd, env })).toEqual({ status: 0, stdout: 'WORKFLOW.md is valid.\n', stderr: '' });

  expect(await init('--team', 'ENG')).toMatchObject({ status: 2, stderr: expect.stringContaining('--force') });
  expect(await init('--team', 'OPS', '--force')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/ENG, WEB/),
  });
  expect(read('WORKFLOW.md')).toContain('team: WEB');
  const replaced = await init('--team', 'ENG', '--force', '--data-dir', 'my data');
  expect(replaced.stdout).toContain("drover start --data-dir 'my data'");
  expect(read('WORKFLOW.md')).toContain('team: ENG');
});

// The `script` of other systems takes other arguments.
describe.skipIf(process.platform !== 'linux' || !hasPrograms('script'))('in a terminal', () => {
  it('changes nothing if it is interrupted at the last question, and everything once that is answered', async () => {
    const { linear, cwd, read } = await scene();
    const before = git(cwd, 'status', '--short', '--ignored');
    const endingWith = (last) =>
      converse(
        cwd,
        ['init', '--endpoint', linear.url],
        [
          ['Use these?', ENTER],
          ['Paste LINEAR_API_KEY', linear.apiKey + ENTER],
          ['Which team?', DOWN + ENTER],
          ['Which column starts an agent?', ENTER],
          ['Use these columns?', ENTER],
          ['Paste GITHUB_TOKEN', `ghp_typed${ENTER}`],
          ['Paste OPENAI_API_KEY', ENTER],
          ['Save LINEAR_API_KEY, GITHUB_TOKEN', last],
        ],
      );

    expect(await endingWith(CTRL_C)).toMatchObject({
      status: 1,
      screen: expect.stringMatching(/Nothing was written/),
    });
    expect(git(cwd, 'status', '--short', '--ignored')).toBe(before);
    expect(linear.columns('WEB')).toEqual(NEW_TEAM);

    const { status, screen } = await endingWith(ENTER);
    expect(status).toBe(0);
    expect(screen + read('WORKFLOW.md')).not.toMatch(/lin_api_|ghp_typed/);
    expect(screen).toMatch(/Next.*OPENAI_API_KEY.*drover doctor/s);
    expect(linear.columns('WEB')).toEqual(WITH_NEW_COLUMNS);
    expect(read('.env')).toBe(`LINEAR_API_KEY=${linear.apiKey}\nGITHUB_TOKEN=ghp_typed\n`);
    expect(statSync(join(cwd, '.env')).mode & 0o777).toBe(0o600);
    expect(git(cwd, 'check-ignore', '.env')).toBe('.env');
  });
});
