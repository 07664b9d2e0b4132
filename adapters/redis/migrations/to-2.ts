/** Format 2 has other agents, more permissions, and a summary of each run. Its names and shapes are written out here. */

import type { Redis } from 'ioredis';
import { decompress } from '../archive.ts';

interface Entry {
  at: number;
  type: string;
  data: { usage: { inputTokens: number; outputTokens: number }; usd: number | null };
}

export async function toFormat2(redis: Redis, prefix: string): Promise<void> {
  for (const id of await redis.zrangebyscore(`${prefix}:tasks`, '-inf', '+inf')) {
    const task = JSON.parse((await redis.hget(`${prefix}:task:${id}`, 'task')) ?? 'null');
    if (!task) continue;
    for (const runId of task.runs) await upgradeRun(redis, prefix, runId);
    const added = { refusedHosts: [], followUps: [], heard: { characters: 0, images: [] } };
    await redis.hset(`${prefix}:task:${id}`, 'task', JSON.stringify({ ...added, ...task }));
  }
}

async function upgradeRun(redis: Redis, prefix: string, id: string): Promise<void> {
  const key = `${prefix}:run:${id}`;
  const [stored, ended, compressed] = await redis.hmgetBuffer(key, 'spec', 'ended', 'journal');
  const { model, ...old } = JSON.parse(stored?.toString() ?? '{}');
  // It has expired, or was upgraded before a crash.
  if (!model) return;
  const spec = {
    ...old,
    agent: { kind: 'builtin', command: null, model: 'default', selfCheck: false },
    models: { default: { ...model, timeoutMs: null, maxConcurrent: null, fallback: null, escalation: null } },
    mcp: {},
    sandbox: { ...old.sandbox, services: [], registries: [] },
    permissions: { ...old.permissions, tools: {}, commands: {} },
    delivery: { ...old.delivery, signingKey: null },
  };
  const lines = compressed ? await decompress(compressed) : await redis.lrange(`${prefix}:journal:${id}`, 0, -1);
  const entries: Entry[] = lines.filter(Boolean).map((line) => JSON.parse(line));
  await redis.hset(key, { spec: JSON.stringify(spec), ...summaryOf(entries, ended !== null) });
}

function summaryOf(entries: Entry[], hasEnded: boolean) {
  const calls = entries.filter(({ type }) => type === 'model_call').map(({ data }) => data);
  const total = (part: (call: Entry['data']) => number) => calls.reduce((sum, call) => sum + part(call), 0);
  const [first, last] = [entries[0], entries.at(-1)];
  return {
    steps: calls.length + entries.filter(({ type }) => type === 'tool_call').length,
    modelCalls: calls.length,
    inputTokens: total(({ usage }) => usage.inputTokens),
    outputTokens: total(({ usage }) => usage.outputTokens),
    costUsd: total(({ usd }) => usd ?? 0),
    ...(calls.some(({ usd }) => usd === null) && { unpriced: 'yes' }),
    ...(first && { startedAt: first.at }),
    ...(last && hasEnded && { endedAt: last.at }),
  };
}
