import type { ModelPrice } from '@pydantic/genai-prices';
import type { Model } from '../../core/ports/model.ts';
import type { ModelSettings, Price } from '../../core/settings.ts';

/** A model's price and window: from its settings, else from the bundled price table, else null. */
export async function describeModel(settings: ModelSettings): Promise<Pick<Model, 'price' | 'contextWindow'>> {
  const { price, contextWindow } = settings;
  if (price && contextWindow) return { price, contextWindow };

  // The table is a megabyte of source, so it is loaded only when it is needed.
  const { calcPrice } = await import('@pydantic/genai-prices');
  // With a URL given, the name alone matches nothing: a local "gpt-4o" is not OpenAI's.
  const listed = calcPrice({}, settings.name, { providerApiUrl: settings.baseUrl });
  return {
    price: price ?? (listed && toPrice(listed.model_price)),
    contextWindow: contextWindow ?? listed?.model.context_window ?? null,
  };
}

/** Takes the base rates, leaving out the surcharge that some models have for very long prompts. */
function toPrice(rates: ModelPrice): Price | null {
  const [input, cached, output] = [rates.input_mtok, rates.cache_read_mtok, rates.output_mtok].map((rate) =>
    typeof rate === 'object' ? rate.base : rate,
  );
  return input === undefined || output === undefined ? null : { input, cached: cached ?? input, output };
}
