import type { Redis } from 'ioredis';
import { untilAccepted } from './health.ts';

/**
 * Runs a Lua script atomically, with named inputs: `key` and `arg` are tables, and `blob` is raw bytes. Null and
 * undefined inputs are `nil`. Stored values go in as JSON text, which scripts never parse or rebuild.
 * Redis refuses a script only at its first write, so a refused one has changed nothing and is tried again.
 */
export async function runScript<Result>(
  redis: Redis,
  lua: string,
  input: { key: Record<string, string>; arg: Record<string, unknown>; blob?: Uint8Array },
): Promise<Result> {
  const { key, arg, blob } = input;
  const prelude = 'local input = cjson.decode(ARGV[1]); local key, arg, blob = input.key, input.arg, ARGV[2]\n';
  const json = JSON.stringify({ key, arg }, (_, value) => value ?? undefined);
  const bytes = blob ? [Buffer.from(blob.buffer, blob.byteOffset, blob.byteLength)] : [];
  const keys = Object.values(key);
  return (await untilAccepted(redis, () => redis.eval(prelude + lua, keys.length, ...keys, json, ...bytes))) as Result;
}

export function parseOrNull<Value>(json: string | null | undefined): Value | null {
  return json ? JSON.parse(json) : null;
}
