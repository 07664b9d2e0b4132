/** Readers of the supervisor's replies. Anything in the sandbox could have written them, so each is checked. */
import { z } from 'zod';
import type { CommandResult } from '../../core/ports/sandbox.ts';
import type { ExecReply, FileReply, ListenReply, SpawnReply } from '../../core/protocol/calls.ts';
import { ProtocolError } from '../../core/protocol/frames.ts';
import type { MessageReader } from '../../core/protocol/messages.ts';

const MAX_HEAD_BYTES = 1_024;

const count = z.int().nonnegative();
const outputSize = z.object({ length: count, omitted: count });
const listenReply: z.ZodType<ListenReply> = z.object({ proxyPort: count.max(65_535) });
const spawnReply: z.ZodType<SpawnReply> = z.object({ id: count });
const fileReply: z.ZodType<FileReply> = z.union([z.object({ length: count }), z.object({ problem: z.string() })]);
const execReply: z.ZodType<ExecReply> = z.object({
  exitCode: count.max(255),
  timedOut: z.boolean(),
  outOfMemory: z.boolean(),
  stdout: outputSize,
  stderr: outputSize,
});

export function readListenReply(reader: MessageReader): Promise<ListenReply> {
  return readHead(reader, listenReply);
}

export function readSpawnReply(reader: MessageReader): Promise<SpawnReply> {
  return readHead(reader, spawnReply);
}

export async function readExecReply(reader: MessageReader, maxOutputBytes: number): Promise<CommandResult> {
  const { stdout, stderr, ...status } = await readHead(reader, execReply);
  return {
    ...status,
    stdout: { bytes: await readBody(reader, stdout.length, maxOutputBytes), omitted: stdout.omitted },
    stderr: { bytes: await readBody(reader, stderr.length, maxOutputBytes), omitted: stderr.omitted },
  };
}

export async function readFileReply(
  reader: MessageReader,
  maxBytes: number,
): Promise<{ content: Uint8Array } | { problem: string }> {
  const head = await readHead(reader, fileReply);
  return 'problem' in head ? head : { content: await readBody(reader, head.length, maxBytes) };
}

async function readHead<T>(reader: MessageReader, schema: z.ZodType<T>): Promise<T> {
  const head = schema.safeParse(await reader.head(MAX_HEAD_BYTES));
  if (!head.success) throw new ProtocolError('a malformed reply');
  return head.data;
}

function readBody(reader: MessageReader, length: number, maxBytes: number): Promise<Uint8Array> {
  if (length > maxBytes) throw new ProtocolError('more output than was asked for');
  return reader.bytes(length);
}
