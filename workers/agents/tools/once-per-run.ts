import type { AgentSession } from '../../../core/ports/agent.ts';

/** Plain data that is made once, and is then the same for the rest of the run, whichever worker carries it on. */
export async function oncePerRun<Value>(
  session: AgentSession,
  name: string,
  make: () => Promise<Value>,
): Promise<Value> {
  const bytes = await session.kept(name);
  const kept: { runId: string; value: Value } | null = bytes && JSON.parse(Buffer.from(bytes).toString());
  if (kept && kept.runId === session.spec.id) return kept.value;
  const value = await make();
  await session.keep(name, Buffer.from(JSON.stringify({ runId: session.spec.id, value })));
  return value;
}
