import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  dayOf,
  fitCall,
  limitInTheWay,
  MAX_OUTPUT_TOKENS,
  NO_SPEND,
  spendOf,
  worstCase,
} from '../../core/run/budget.ts';
import { dollars } from '../../core/text/format.ts';
import { seeded } from './support/fixtures.ts';
import { running } from './support/scene.ts';

const PRICE = { input: 2, cached: 0.5, output: 10 };
const LIMITS = { issueUsd: 10, issueTokens: 1e6, dayUsd: 100, dayTokens: 1e7 };
const NEED = { tokens: 10_000, usd: 1 };

describe('the cost of a call', () => {
  it('counts cached input at its own price', () => {
    const usage = { inputTokens: 1e6, cachedTokens: 500_000, outputTokens: 100_000 };
    expect(spendOf(usage, PRICE)).toEqual({ tokens: 1_100_000, usd: 2.25 });
  });

  it.each([
    [{}, PRICE, { outputTokens: MAX_OUTPUT_TOKENS }],
    [{ issue: { tokens: 0, usd: 9.875 } }, PRICE, { outputTokens: 12_300 }],
    [{ day: { tokens: 0, usd: 99.875 } }, PRICE, { outputTokens: 12_300 }],
    [{ issue: { tokens: 995_000, usd: 0 } }, null, { outputTokens: 4_000 }],
    [{ issue: { tokens: 0, usd: 10 } }, PRICE, { need: { tokens: 1_512, usd: 0.00712 } }],
    [{ day: { tokens: 9_999_000, usd: 0 } }, null, { need: { tokens: 1_512, usd: 0 } }],
  ])('with %j spent at %j, it gets %j', (spent, price, fit) => {
    expect(fitCall(LIMITS, { issue: NO_SPEND, day: NO_SPEND, ...spent }, 1_000, price)).toEqual(fit);
  });

  it('a fitted call passes no limit at its worst, and a refused one has a limit in its way', () => {
    const near = (usd, tokens) =>
      fc.record({
        usd: fc.nat(1_000).map((left) => usd - left / 1_000),
        tokens: fc.nat(90_000).map((left) => tokens - left),
      });
    const spending = fc.record({ issue: near(10, 1e6), day: near(100, 1e7) });
    const withRounding = { ...LIMITS, issueUsd: 10 + 1e-9, dayUsd: 100 + 1e-9 };
    const property = fc.property(spending, fc.nat(50_000), fc.constantFrom(PRICE, null), (spent, input, price) => {
      const fit = fitCall(LIMITS, spent, input, price);
      if (fit.need) expect(limitInTheWay(LIMITS, spent, fit.need)).not.toBeNull();
      else expect(limitInTheWay(withRounding, spent, worstCase(input, fit.outputTokens, price))).toBeNull();
    });
    fc.assert(property, seeded(500));
  });

  it('is never rounded to nothing', () => {
    expect([0.00004, 0.004, 0.5].map(dollars)).toEqual(['under $0.0001', '$0.0040', '$0.50']);
  });

  it('is given in tokens alone where the price is not known', async () => {
    const scene = await running();
    scene.store.usage = { inputTokens: 900, outputTokens: 100, usd: null };
    await scene.finish();
    for (const text of [scene.status, scene.forge.section]) {
      expect(text).toContain('price is not known');
      expect(text).not.toContain('$');
    }
  });
});

describe("the issue's budget", () => {
  const spent = async () => (await running()).overspend({ tokens: 0, usd: 9.5 }, NEED);

  it('pauses the task, and neither words, a retry nor too small a raise start it', async () => {
    const scene = await spent();
    for (const body of ['Go on.', '@drover retry', '@drover budget 10.25']) await scene.say(body);
    expect(scene).toMatchObject({ standing: 'waiting: budget', column: 'Needs Input', specs: { length: 1 } });
    expect(scene.notices).toEqual([
      expect.stringContaining('`@drover budget 20`'),
      expect.stringContaining('a retry would stop at once'),
      expect.stringContaining('at least $10.50'),
    ]);
  });

  it.each([
    ['a command', (scene) => scene.say('@drover budget 20'), { limits: { issueUsd: 20 } }],
    ['a reload', (scene) => scene.reload({ budget: { issue_usd: 20 } }), { limits: { issueUsd: 20 } }],
    ['another model', (scene) => scene.say('@drover model small'), { agent: { model: 'small' } }],
  ])('the task goes on after %s', async (_, act, spec) => {
    expect((await act(await spent())).specs.slice(1)).toMatchObject([spec]);
  });

  it('takes effect in the middle of a run, whether raised or lowered', async () => {
    const raised = await (await (await running()).say('@drover budget 20')).overspend({ tokens: 0, usd: 9.5 }, NEED);
    expect(raised).toMatchObject({ standing: 'queued: slot', notices: [] });
    const lowered = await (await running()).say('@drover budget 2');
    expect(lowered.store.liveRuns).toMatchObject([{ spec: { limits: { issueUsd: 2 } } }]);
  });

  it('in tokens, is granted again by a retry', async () => {
    const scene = await (await running({ budget: { issue_tokens: 50_000 } })).overspend(
      { tokens: 45_000, usd: 0 },
      NEED,
    );
    expect(scene.notices).toEqual([expect.stringContaining('limit of 50,000 tokens')]);
    expect((await scene.say('@drover retry')).specs[1].limits.issueTokens).toBe(100_000);
  });
});

describe("the day's budget", () => {
  it('holds the task in ready without calling anyone, and it goes on by itself the next day', async () => {
    const scene = await (await running({ budget: { day_usd: 5 } })).overspend({ tokens: 0, usd: 4.5 }, NEED);
    expect(scene).toMatchObject({ standing: 'queued: day_budget', column: 'Ready', notices: [] });
    scene.store.spent = { ...scene.store.spent, day: NO_SPEND };
    await scene.pass(60_000);
    expect(scene).toMatchObject({ standing: 'queued: slot', specs: { length: 2 } });
  });

  it('turns over at midnight UTC', () => {
    const midnight = Date.UTC(2026, 0, 6);
    expect([midnight - 1, midnight].map(dayOf)).toEqual(['2026-01-05', '2026-01-06']);
  });
});
