import type { ModelPrice } from '@pydantic/genai-prices';
import type { Model, Rates } from '../../core/ports/model.ts';
import type { ModelSettings } from '../../core/settings.ts';

/** A model's price and window: from its settings, else from the bundled price table, else null. */
export async function describeModel(settings: ModelSettings): Promise<Pick<Model, 'price' | 'contextWindow'>> {
  const { price, contextWindow } = settings;
  if (price && contextWindow) return { price, contextWindow };

  // The table is a megabyte of source, so it is loaded only when it is needed.
  const { calcPrice } = await import('@pydantic/genai-prices');
  // With a URL given, the name alone matches nothing: a local "gpt-4o" is not OpenAI's.
  const listed = calcPrice({}, settings.name, { providerApiUrl: settings.baseUrl });
  return {
    price: price ?? (listed && toRates(listed.model_price)),
    contextWindow: contextWindow ?? listed?.model.context_window ?? null,
  };
}

/** Where the table has several tiers for long prompts, the last one's rates apply from the start of the first. */
function toRates(listed: ModelPrice): Rates | null {
  const all = [listed.input_mtok, listed.cache_read_mtok, listed.cache_write_mtok, listed.output_mtok];
  const at = (tier: 'base' | 'long'): Rates | null => {
    const [input, cached, cacheWrite, output] = all.map((rate) =>
      typeof rate === 'object' ? ((tier === 'long' ? rate.tiers.at(-1)?.price : undefined) ?? rate.base) : rate,
    );
    if (input === undefined || output === undefined) return null;
    // Reservations take a write to the cache for the dearest kind of input.
    return { input, cached: cached ?? input, cacheWrite: Math.max(cacheWrite ?? 0, input), output };
  };
  const starts = all.flatMap((rate) => (typeof rate === 'object' ? rate.tiers.map(({ start }) => start) : []));
  const [base, long] = [at('base'), at('long')];
  return base && long && starts.length > 0 ? { ...base, long: { ...long, above: Math.min(...starts) } } : base;
}
