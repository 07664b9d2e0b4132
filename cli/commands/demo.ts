import { existsSync } from 'node:fs';
import { mkdir, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { LocalPullRequest } from '../../core/ports/forge.ts';
import { table } from '../../core/text/table.ts';
import { demoScript } from '../../services/onboarding/demo/script.ts';
import { setStage } from '../../services/onboarding/demo/stage.ts';
import { Teammate } from '../../services/onboarding/demo/teammate.ts';
import { serveScriptedModel } from '../../services/onboarding/scripted-model/server.ts';
import { findDockerEngine, isEngineUp } from '../../support/docker-engine.ts';
import { packageFile } from '../../support/package-files.ts';
import { printable, shellWord } from '../../support/terminal.ts';
import { narration } from '../narration.ts';
import { styled } from '../print/style.ts';
import { shutdownSignal } from '../shutdown.ts';
import { Closers } from '../wiring/closers.ts';
import type { Control } from '../wiring/control.ts';
import { startService } from '../wiring/service.ts';

export interface DemoOptions {
  dataDir?: string;
  port?: number;
  once?: boolean;
}

export async function demo(options: DemoOptions): Promise<number> {
  const interrupted = new AbortController();
  const shutdown = shutdownSignal().then(() => interrupted.abort());
  const closers = new Closers();
  try {
    await play(options, closers, interrupted.signal);
    if (!options.once) await shutdown;
    return 0;
  } catch (error) {
    if (!interrupted.signal.aborted) throw error;
    return options.once ? 1 : 0;
  } finally {
    await closers.close();
  }
}

async function play({ dataDir, port, once }: DemoOptions, closers: Closers, signal: AbortSignal): Promise<void> {
  const { env } = process;
  const hasDocker = await isEngineUp(await findDockerEngine(env));
  // A real model is never given the host's shell.
  const isScripted = !hasDocker || !env.OPENAI_API_KEY;
  introduce(hasDocker, isScripted);

  const parent = resolve(dataDir ?? tmpdir());
  await mkdir(parent, { recursive: true });
  const dir = await mkdtemp(join(parent, 'drover-demo-'));
  closers.add({ close: () => console.log(`\nThe demo's repository and data are left in ${dir}.`) });
  const scriptedModelUrl = isScripted ? closers.add(await serveScriptedModel(demoScript)).url : null;
  const { repository, workflow } = await setStage({ dir, sandbox: hasDocker ? 'docker' : 'host', scriptedModelUrl });
  const createLog = async (redact: Parameters<typeof narration>[0]) => narration(redact);
  const { control, queue } = closers.add(
    await startService({
      file: workflow,
      dataDir: join(dir, 'data'),
      role: 'all',
      port: port ?? (once ? 0 : undefined),
      env,
      createLog,
    }),
  );
  const forge = control?.adapters.localForge(repository);
  if (!control || !forge) throw new Error('The demo runs control, on the local forge.');

  const say = (line: string) => console.log(`\n${styled('magenta', 'The demo, as your teammate,')} ${line}`);
  const teammate = new Teammate({
    board: control.adapters.builtInBoard,
    forge,
    tasks: control.tasks,
    queue,
    say,
    signal,
  });
  const first = await teammate.fixTheBug();
  showPull(first.pull, repository);
  if (once) return showTheWayOn();
  const last = await teammate.playTheRest(first.card);
  showPull(last.pull, repository);
  showTheWayOn();
  invite(control, last.card.identifier);
}

function introduce(hasDocker: boolean, isScripted: boolean): void {
  const hint = hasDocker ? 'Set OPENAI_API_KEY to use a real one.' : 'A real one needs Docker and OPENAI_API_KEY.';
  console.log(`${styled('bold', 'Drover demo')}: the real pipeline, on a sample repository whose tests fail.`);
  console.log(
    isScripted
      ? `Model: scripted. It plays fixed steps, and is no AI. ${hint}`
      : 'Model: real, with a limit of $1 a card.',
  );
  console.log(hasDocker ? 'Sandbox: Docker.' : 'Sandbox: host, because no Docker engine answers. It isolates nothing.');
}

function showPull({ title, body, branch, base }: LocalPullRequest, repository: string): void {
  const text = printable(body.replace(/^<!--.*-->\n?/gm, '').trim()).replace(/^/gm, '  ');
  console.log(`\n${styled('bold', `Pull request: ${printable(title)}`)}\n\n${text}\n`);
  console.log(`  Branch: ${branch}\n  See the change: git -C ${shellWord(repository)} diff ${base}...${branch}`);
}

/** The name on the public registry is not Drover's, so it is installed from the copy that is running. */
function showTheWayOn(): void {
  const root = packageFile('');
  const isCheckout = existsSync(packageFile('scripts'));
  const steps = [
    ...(isCheckout ? [[`npm install --global ${shellWord(root)}`, 'put `drover` on your PATH']] : []),
    ['cd YOUR-REPOSITORY', ''],
    ['drover init', 'write a WORKFLOW.md'],
    ['drover doctor', 'try every connection'],
    ['drover run "Fix the failing test"', 'one task, to a verified branch'],
    ['drover start', 'the board and the page'],
  ];
  console.log(
    `\n${styled('bold', 'On your own repository:')}\n\n${table(steps.map(([step = '', why]) => [step, why ? `# ${why}` : '']))}`,
  );
}

function invite({ link, forwarding }: Control, identifier: string): void {
  console.log(`
${styled('bold', 'Your turn.')} Drover is still running, until you press Ctrl-C.
Open the board to see how each card went, merge ${identifier}, or add a card of your own:

  ${link}
${forwarding ? `\n${forwarding}\n` : ''}`);
}
