import { expect, it } from 'vitest';
import { answering, chunk, OPENING, rawProvider, streaming } from '../../adapters/models/providers.ts';
import { openTask } from '../agents/task.ts';

async function workWith(handle) {
  const { url } = await rawProvider({}, handle);
  const task = await openTask({ models: { default: { script: [], baseUrl: url } } });
  return { end: await task.work(), tokens: await task.tokensCharged() };
}

it('charges for a reply that the content filter stopped, and says what stopped it', async () => {
  const { end, tokens } = await workWith(streaming(OPENING.chat, chunk({}, 'content_filter')));
  expect(end.failure).toMatchObject({ code: 'model_failed', message: expect.stringContaining('content filter') });
  expect(tokens).toBeGreaterThan(0);
});

it('charges nothing for a request that was turned away', async () => {
  const { end, tokens } = await workWith(answering(400, { error: { code: 'content_filter', message: 'Filtered.' } }));
  expect(end.failure.code).toBe('model_failed');
  expect(tokens).toBe(0);
});
