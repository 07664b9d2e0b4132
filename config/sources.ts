import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../core/errors.ts';
import type { Diagnostic } from './diagnostics.ts';

/** The texts that a workflow is made from, with plain newlines, or why one of them cannot be had. */
export type Sources = { workflow: string; dotenv: string } | { unreadable: Diagnostic };

const LOOK_EVERY_MS = 200;

/** Reads a workflow file and the `.env` beside it. Never throws. */
export async function readSources(file: string): Promise<Sources> {
  const dotenvFile = join(dirname(file), '.env');
  const [workflow, dotenv] = await Promise.allSettled([readText(file), readText(dotenvFile)]);
  if (workflow.status === 'rejected') return unreadable(file, workflow.reason);
  if (dotenv.status === 'fulfilled') return { workflow: workflow.value, dotenv: dotenv.value };
  // A folder called `.env` is a Python environment.
  const isAbsent = hasCode(dotenv.reason, 'ENOENT') || hasCode(dotenv.reason, 'EISDIR');
  return isAbsent ? { workflow: workflow.value, dotenv: '' } : unreadable(dotenvFile, dotenv.reason);
}

/**
 * Calls back with the sources as they are now, and after each change. Returns the way to stop.
 *
 * It reads them on a timer, since file events are lost across renames, swapped links and container mounts. It waits
 * for two readings that agree, so a save in progress is not taken for the new text.
 */
export function followSources(file: string, onSettled: (sources: Sources) => void): () => void {
  let previous: Sources | undefined;
  let reported: Sources | undefined;
  let isStopped = false;
  const timer = setTimeout(look, LOOK_EVERY_MS).unref();

  async function look(): Promise<void> {
    const sources = await readSources(file);
    if (isStopped) return;
    timer.refresh();
    const isSettled = isDeepStrictEqual(sources, previous);
    previous = sources;
    if (!isSettled || isDeepStrictEqual(sources, reported)) return;
    reported = sources;
    onSettled(sources);
  }

  return () => {
    isStopped = true;
    clearTimeout(timer);
  };
}

export async function readText(file: string): Promise<string> {
  const bytes = await readFile(file);
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
}

function unreadable(file: string, error: unknown): Sources {
  return { unreadable: { severity: 'error', file, line: null, key: null, message: explain(error) } };
}

export function explain(error: unknown): string {
  if (hasCode(error, 'ENOENT'))
    return 'There is no such file. Create it with `drover init`, or give its path with --workflow.';
  if (hasCode(error, 'EISDIR')) return 'This is a folder. Give the path of the workflow file in it.';
  if (hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA')) return 'The file is not in UTF-8. Save it as UTF-8.';
  return `The file cannot be read: ${messageOf(error)}`;
}

function hasCode(error: unknown, code: string): boolean {
  return error instanceof Error && 'code' in error && error.code === code;
}
