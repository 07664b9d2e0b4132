import { expect, it } from 'vitest';
import { openModel } from '../../../adapters/models/openai-model.ts';
import { spendOf, worstCase } from '../../../core/run/budget.ts';
import { modelSettings, PRICE } from './providers.ts';

// Opening a model makes no call, so nothing is sent to these addresses.
const OPENAI = 'https://api.openai.com/v1';
const GPT_5 = { input: 1.25, cached: 0.125, output: 10 };

it.each([
  ['a listed model', {}, GPT_5, 400_000],
  ['a price in the settings', { price: PRICE }, PRICE, 400_000],
  ['a window in the settings', { contextWindow: 5000 }, GPT_5, 5000],
  ['tiered rates', { name: 'gpt-5.4' }, { input: 2.5, cached: 0.25, output: 15 }, 1_050_000],
  ['no rate for cached tokens', { name: 'gpt-4' }, { input: 30, cached: 30, output: 60 }, 8192],
  ['an unknown model', { name: 'unheard-of' }, null, null],
  ['a local model with a hosted name', { baseUrl: 'http://127.0.0.1:11434/v1' }, null, null],
])('finds the price and window for %s', async (_, overrides, price, contextWindow) => {
  const settings = modelSettings({ name: 'gpt-5', baseUrl: OPENAI, price: null, contextWindow: null, ...overrides });
  expect(await openModel(settings, null)).toMatchObject({ price, contextWindow });
});

it("prices cached tokens, cache writes and long prompts as Anthropic's table does, and never calls that API", async () => {
  const settings = { name: 'claude-sonnet-4-5', baseUrl: 'https://api.anthropic.com/v1', api: 'messages' };
  const { price, contextWindow, complete } = await openModel(
    modelSettings({ ...settings, price: null, contextWindow: null }),
    null,
  );
  expect(contextWindow).toBe(200_000);
  const usage = { inputTokens: 111_000, cachedTokens: 100_000, cacheWriteTokens: 10_000, outputTokens: 100 };
  expect(spendOf(usage, price).usd).toBeCloseTo(0.003 + 0.03 + 0.0375 + 0.0015, 9);
  expect(spendOf({ ...usage, inputTokens: 211_000 }, price).usd).toBeCloseTo(0.606 + 0.06 + 0.075 + 0.00225, 9);
  expect(worstCase(100_000, 0, price).usd).toBeCloseTo(0.375, 9);
  await expect(complete()).rejects.toThrow('needs a model with "api: responses"');
});

it("shares a server's slots among the keys that name one of its models", async () => {
  const poolOf = async (more) =>
    (await openModel(modelSettings({ baseUrl: OPENAI, maxConcurrent: 2, ...more }), null)).slots;
  expect(await poolOf({ api: 'responses' })).toEqual({ ...(await poolOf()), count: 2 });
  expect(await poolOf({ baseUrl: 'http://127.0.0.1:8000/v1' })).not.toEqual(await poolOf());
  expect(await poolOf({ maxConcurrent: null })).toBeUndefined();
});
