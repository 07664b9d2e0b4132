import { z } from 'zod';
import { runShell } from '../../sandbox/shell.ts';
import { argument, tool } from './tool.ts';

const DEFAULT_TIMEOUT_S = 300;
const OUTPUT_BYTES = 30_000;

export const bash = tool({
  name: 'bash',
  description:
    'Run a command in a new shell at the top of the repository, with no input. Long output loses its middle: send it to a file in /tmp and search that.',
  schema: z.object({
    command: argument,
    timeout_s: z.number().positive().optional().describe(`Default ${DEFAULT_TIMEOUT_S}`),
  }),
  readOnly: false,
  commandOf: ({ command }) => command,
  async run({ command, timeout_s = DEFAULT_TIMEOUT_S }, session) {
    const { sandbox } = session;
    const timeoutMs = Math.ceil(Math.min(timeout_s * 1000, session.msLeft()));
    const { ok, output } = await runShell(sandbox, command, { mode: 'plain', timeoutMs, maxOutputBytes: OUTPUT_BYTES });
    return { output: output || '[No output.]', isError: !ok };
  },
});
