import { z } from 'zod';
import type { AgentSession } from '../../../core/ports/agent.ts';
import type { ProcessExit, Sandbox } from '../../../core/ports/sandbox.ts';
import type { ToolResult } from '../../../core/run/journal.ts';
import { shellArgv } from '../../sandbox/shell.ts';
import { BackgroundProcess } from './background-process.ts';
import { fitted } from './output.ts';
import { problem, tool } from './tool.ts';

const MOST_RUNNING = 8;
/** Long enough to see a command fail at once. */
const FIRST_LOOK_MS = 500;

const bySandbox = new WeakMap<Sandbox, Map<number, BackgroundProcess>>();

function processesOf({ sandbox }: AgentSession): Map<number, BackgroundProcess> {
  const processes = bySandbox.get(sandbox) ?? new Map<number, BackgroundProcess>();
  bySandbox.set(sandbox, processes);
  return processes;
}

function runningIn(session: AgentSession): number[] {
  return [...processesOf(session)].flatMap(([id, { exit }]) => (exit ? [] : id));
}

function stateOf(exit: ProcessExit | null): string {
  if (!exit) return 'is running';
  const cause = exit.outOfMemory ? ". A process was killed for passing the sandbox's memory limit" : '';
  return `has ended with exit status ${exit.exitCode}${cause}`;
}

async function report(id: number, process: BackgroundProcess, sandbox: Sandbox): Promise<ToolResult> {
  const { exit } = process;
  const output = (await fitted(process.takeOutput(), sandbox)) || '[No new output.]';
  return {
    output: `${output}\n[Process ${id} ${stateOf(exit)}.]`,
    isError: exit !== null && exit.exitCode !== 0,
    process: { id, isRunning: exit === null },
  };
}

export async function startInBackground(
  session: AgentSession,
  command: string,
  timeoutS?: number,
): Promise<ToolResult> {
  const { sandbox, entries } = session;
  const running = runningIn(session);
  if (running.length >= MOST_RUNNING)
    return problem(`Too many processes are running (${running.join(', ')}). Stop one with \`process\` first.`);

  // The journal outlives the sandbox, so a place in it is an id that is never used again.
  const id = entries.length;
  const process = new BackgroundProcess(await sandbox.spawn({ argv: shellArgv(`exec 2>&1; ${command}`, 'plain') }));
  processesOf(session).set(id, process);
  if (timeoutS !== undefined) {
    const timeUp = process.wait(Math.min(timeoutS * 1000, session.msLeft()));
    timeUp.then(() => process.stop()).catch(() => {});
  }
  await process.wait(Math.min(FIRST_LOOK_MS, session.msLeft()));
  return report(id, process, sandbox);
}

export const backgroundProcess = tool({
  name: 'process',
  description: 'Get the new output of a background process, wait for its end, or stop it.',
  schema: z.object({
    id: z.int().min(1),
    wait_s: z.number().min(0).optional().describe('First wait this long, or until it ends'),
    stop: z.boolean().optional().describe('Kill it, with its children'),
  }),
  // The process may have changed files since the last step.
  readOnly: false,
  async run({ id, wait_s = 0, stop }, session) {
    const process = processesOf(session).get(id);
    if (!process) {
      const wasLost = id <= session.entries.findLastIndex(({ type }) => type === 'prepared');
      const cause = wasLost ? `Process ${id} ended with an earlier sandbox.` : `There is no process ${id}.`;
      const running = runningIn(session).join(', ') || 'none';
      return problem(`${cause} Running now: ${running}. Start one with \`bash\` and \`background\`.`);
    }
    await process.wait(Math.min(wait_s * 1000, session.msLeft()));
    if (stop) await process.stop();
    return { ...(await report(id, process, session.sandbox)), ...(stop && { isError: false }) };
  },
});
