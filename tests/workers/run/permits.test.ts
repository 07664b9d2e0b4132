import { expect, it } from 'vitest';
import { openTask } from '../agents/task.ts';

it.each(['ask', 'deny'])('sends a syntax error back as such, where an unrelated rule says %s', async (verdict) => {
  const task = await openTask({ models: { default: { script: [] } }, permissions: { commands: { rm: verdict } } });
  const command = 'echo "unclosed';
  const permit = await (await task.session()).permit({ callId: '1', tool: 'bash', input: { command }, command });
  expect(permit).toEqual({ kind: 'denied', reason: expect.stringContaining('Correct its syntax') });
});
