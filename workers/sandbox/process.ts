import { PassThrough, Readable } from 'node:stream';
import type { ProcessExit, SandboxProcess } from '../../core/ports/sandbox.ts';
import { type SpawnCall, STDERR_TAIL_BYTES } from '../../core/protocol/calls.ts';
import type { Link } from '../../core/protocol/link.ts';
import { MessageReader, writeMessage } from '../../core/protocol/messages.ts';
import { readExecReply, readSpawnReply } from './replies.ts';

/** One channel carries the process's streams. Its exit and its killing take another, which unread output cannot block. */
export async function startProcess(
  call: SpawnCall,
  link: Link,
  reasonFor: (error: unknown) => unknown,
): Promise<SandboxProcess> {
  const fail = (error: unknown): never => {
    throw reasonFor(error);
  };
  const streams = await link.open();
  const stdin = new PassThrough().on('error', () => {});
  const dropInput = () => stdin.resume();
  writeMessage(streams, call, stdin.iterator({ destroyOnReturn: false })).then(dropInput, () => streams.end());
  const reader = new MessageReader(streams);
  const { id } = await readSpawnReply(reader).catch(fail);

  const stdout = Readable.from(untilCut(reader.rest()), { objectMode: false });
  // The stream's own clean-up would first wait for the next chunk.
  stdout._destroy = (_error, done) => {
    streams.destroy();
    done(null);
  };

  const killed = new AbortController();
  const exited = awaitExit(link, id, killed.signal).catch(fail);
  exited.catch(() => {});
  return { stdin, stdout, exited, kill: () => killed.abort() };
}

async function* untilCut(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    yield* chunks;
  } catch {
    // The sandbox has ended, which `exited` reports.
  }
}

async function awaitExit(link: Link, id: number, killed: AbortSignal): Promise<ProcessExit> {
  const channel = await link.open();
  const untilKilled = new PassThrough();
  if (killed.aborted) untilKilled.end();
  else killed.addEventListener('abort', () => untilKilled.end());
  void writeMessage(channel, { op: 'wait', id }, untilKilled);
  try {
    const { exitCode, outOfMemory, stderr } = await readExecReply(new MessageReader(channel), STDERR_TAIL_BYTES);
    return { exitCode, outOfMemory, stderr: new TextDecoder().decode(stderr.bytes) };
  } finally {
    channel.destroy();
  }
}
