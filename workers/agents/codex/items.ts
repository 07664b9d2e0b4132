/** The items of a Codex thread that are calls of its own tools. */

import { posix } from 'node:path';
import { parse } from 'unbash';
import { z } from 'zod';
import type { ToolResult } from '../../../core/run/journal.ts';
import type { OwnCall } from '../external/adapter.ts';

/** Each type of item has only some of these. */
export const item = z.object({
  id: z.string(),
  type: z.string(),
  status: z.string().nullish(),
  text: z.string().nullish(),
  command: z.string().nullish(),
  aggregatedOutput: z.string().nullish(),
  exitCode: z.number().nullish(),
  path: z.string().nullish(),
  changes: z
    .array(z.object({ path: z.string(), kind: z.looseObject({ type: z.string() }), diff: z.string() }))
    .nullish(),
});

export type Item = z.infer<typeof item>;

/** Codex shows a command as `bash -c 'SCRIPT'`. Rules and people are to judge the script. */
export function commandCall(id: string, shown: string): OwnCall {
  const [statement, ...more] = parse(shown).commands;
  const call = statement?.command.type === 'Command' && more.length === 0 ? statement.command : null;
  const [flag, script, ...rest] = (call?.suffix ?? []).map((word) => (word.type === 'Word' ? word.value : null));
  const isWrapped = /^\/(usr\/)?(local\/)?bin\/(ba|z)?sh$/.test(call?.name?.value ?? '') && /^-l?c$/.test(flag ?? '');
  const command = isWrapped && script && rest.length === 0 ? script : shown;
  return { id, tool: 'bash', input: { command }, command };
}

export function callOf({ id, type, command, changes, path }: Item, workspace: string): OwnCall | null {
  const relative = (file: string) => posix.relative(workspace, posix.resolve(workspace, file));
  if (type === 'commandExecution') return commandCall(id, command ?? '');
  if (type === 'imageView') return { id, tool: 'read', input: { path: relative(path ?? '') } };
  if (type !== 'fileChange' || !changes) return null;
  const input = { changes: changes.map(({ path, kind, diff }) => ({ path: relative(path), ...kind, diff })) };
  return { id, tool: 'apply_patch', input };
}

export function resultOf({ status, aggregatedOutput, exitCode }: Item): ToolResult {
  const isError = Boolean(exitCode) || (status ?? 'completed') !== 'completed';
  const ending = exitCode ? `[Exit status ${exitCode}.]` : isError && `[The call was ${status}.]`;
  return { output: [aggregatedOutput?.trimEnd(), ending].filter(Boolean).join('\n'), isError };
}
