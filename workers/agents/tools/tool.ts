import { z } from 'zod';
import type { AgentSession } from '../../../core/ports/agent.ts';
import type { ToolResult } from '../../../core/run/journal.ts';

export type JsonSchema = Record<string, unknown>;

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  /** With a JSON Schema, `run` is given any object, and whoever wrote the schema must check it. */
  schema: z.ZodType<Input> | JsonSchema;
  /** It works if it is called, but the model is not told of it. */
  unlisted?: boolean;
  /** No checkpoint is needed after it. */
  readOnly: boolean;
  /** The shell command that a call runs, for `permissions.commands` to judge. */
  commandOf?(input: Input): string;
  run(input: Input, session: AgentSession): Promise<ToolResult>;
}

/** Infers the input of `run` from the schema. */
export function tool<Input>(definition: Tool<Input>): Tool<Input> {
  return definition;
}

/** Text that becomes an argument of a program or a system call. Linux takes 128 KiB, and no NUL. */
export const argument = z
  .string()
  .min(1)
  .refine((text) => !text.includes('\0'), 'It may not hold a NUL character')
  .refine((text) => Buffer.byteLength(text) <= 100_000, 'It is too long: put long text in a file first');

export function success(output: string): ToolResult {
  return { output, isError: false };
}

export function problem(output: string): ToolResult {
  return { output, isError: true };
}

export function malformed(output: string): ToolResult {
  return { ...problem(output), isMalformed: true };
}
