import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { root } from './project.mjs';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Runs one step of the set-up, with all its output on stderr. Exits if the step fails or is interrupted. */
export async function runStep(name, program, args) {
  // On Windows npm is a batch file, which only a shell can run.
  const shell = process.platform === 'win32' && program === 'npm';
  const child = spawn(program, args, { cwd: root, shell, stdio: ['inherit', process.stderr, process.stderr] });

  let interruption;
  const passOn = (signal) => {
    interruption = signal;
    child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, passOn);
  child.on('error', (error) => console.error(error.message));
  const status = await new Promise((resolve) => child.on('close', resolve));
  for (const signal of SIGNALS) process.off(signal, passOn);

  if (interruption) process.exit(128 + constants.signals[interruption]);
  if (status !== 0) {
    console.error(`${name} failed. Put right what is shown above, then run this again.`);
    process.exit(1);
  }
}
