import { Refusal } from '../../../core/errors.ts';
import { type Cap, isWithin } from '../../../core/eval/cap.ts';
import { type Model, mayBeCharged } from '../../../core/ports/model.ts';
import { NO_SPEND, type Spend, spendOf, subtract, worstCase } from '../../../core/run/budget.ts';
import { estimateTokens } from '../../../core/run/tokens.ts';

/**
 * Holds calls that are in no run to an evaluation's cap. Each reserves its greatest cost and then settles, as a run's
 * does. But one that does not fit is refused and never shortened, since half a verdict is none.
 */
export function cappedModel(model: Model, cap: Cap, charge: (spend: Spend) => Promise<Spend>): Model {
  return {
    ...model,
    async complete(request, signal) {
      const reserved = worstCase(estimateTokens(request), request.maxOutputTokens, model.price);
      let cost = NO_SPEND;
      const total = await charge(reserved);
      try {
        if (!isWithin(cap, total)) throw new Refusal("The evaluation's cap has no room for the call.", 'Raise it.');
        const reply = await model.complete(request, signal);
        cost = reply.usage ? spendOf(reply.usage, model.price) : reserved;
        return reply;
      } catch (error) {
        if (mayBeCharged(error) || signal.aborted) cost = reserved;
        throw error;
      } finally {
        await charge(subtract(cost, reserved));
      }
    },
  };
}
