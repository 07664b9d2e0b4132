import { expect, it } from 'vitest';
import { openModel } from '../../../adapters/models/openai-model.ts';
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
