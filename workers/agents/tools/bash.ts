import { z } from 'zod';
import { runShell } from '../../sandbox/shell.ts';
import { startInBackground } from './background.ts';
import { fitted, KEPT_BYTES } from './output.ts';
import { argument, tool } from './tool.ts';

const DEFAULT_TIMEOUT_S = 300;
const AFTER_TIMEOUT =
  '[If it was not stuck, give it a longer `timeout_s`. Start a server or a watcher with `background`.]';

export const bash = tool({
  name: 'bash',
  description:
    'Run a command in a new shell at the top of the repository, with no input. Long output loses its middle, and is kept in a file.',
  schema: z.object({
    command: argument,
    timeout_s: z.number().positive().optional().describe(`Default ${DEFAULT_TIMEOUT_S}, or none in the background`),
    background: z
      .boolean()
      .optional()
      .describe('Leave it running, as for a server, and follow it with `process`. Do not add `&`'),
  }),
  readOnly: false,
  commandOf: ({ command }) => command,
  async run({ command, timeout_s, background }, session) {
    if (background) return startInBackground(session, command, timeout_s);
    const { sandbox } = session;
    const timeoutMs = Math.ceil(Math.min((timeout_s ?? DEFAULT_TIMEOUT_S) * 1000, session.msLeft()));
    const result = await runShell(sandbox, command, { mode: 'plain', timeoutMs, maxOutputBytes: KEPT_BYTES });
    const output = (await fitted(result.output, sandbox)) || '[No output.]';
    return { output: result.timedOut ? `${output}\n${AFTER_TIMEOUT}` : output, isError: !result.ok };
  },
});
