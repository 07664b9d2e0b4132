import type { MeteredCall } from '../../../core/ports/agent.ts';
import { type ModelReply, mayBeCharged } from '../../../core/ports/model.ts';
import {
  dayOf,
  fitCall,
  MAX_OUTPUT_TOKENS,
  NO_SPEND,
  type Spend,
  spendOf,
  subtract,
  worstCase,
} from '../../../core/run/budget.ts';
import type { EntryOf, JournalEvent } from '../../../core/run/journal.ts';
import { estimateTokens } from '../../../core/run/tokens.ts';
import type { Run } from '../run.ts';

/** What a reply that broke off is taken to have produced. Few providers write this fast. */
const MOST_TOKENS_PER_MS = 0.5;

/** What to record for a reply, given what is known of it here. */
export type Recording = (data: EntryOf<'model_call'>['data'], reply: ModelReply) => JournalEvent[];

/** Some servers refuse a cap that would not fit beside the input. That is estimated high, so some room is left anyway. */
function roomInWindow({ contextWindow }: MeteredCall['model'], inputTokens: number): number {
  return contextWindow === null ? Infinity : Math.max(contextWindow - inputTokens, Math.ceil(contextWindow / 8));
}

/**
 * Reserves a call's greatest likely cost, makes it, and records the reply together with what it really cost. If the
 * budget has no room, it returns the room that is needed. A call that is cut short here stays reserved.
 */
export async function meteredCall(
  run: Run,
  { model, inputTokens, perform }: MeteredCall,
  deadline: AbortSignal,
  recording: Recording,
): Promise<Spend | null> {
  const { spec, recorder, clock } = run;
  const startedAt = clock.awake();
  const day = dayOf(clock.now());

  // Reserving first and looking afterwards means that two workers can never both take the last of the day's budget.
  const most = worstCase(inputTokens, MAX_OUTPUT_TOKENS, model.price);
  const totals = await recorder.write({ charge: { day, spend: most } });
  const spent = { issue: subtract(totals.issue, most), day: subtract(totals.day, most) };
  const fit = fitCall(spec.limits, spent, inputTokens, model.price);
  const reserved = 'need' in fit ? NO_SPEND : worstCase(inputTokens, fit.outputTokens, model.price);
  if (reserved.tokens !== most.tokens) await recorder.write({ charge: { day, spend: subtract(reserved, most) } });
  if ('need' in fit) return fit.need;

  const maxOutputTokens = Math.min(fit.outputTokens, roomInWindow(model, inputTokens));
  let reply: ModelReply;
  try {
    reply = await perform(maxOutputTokens, deadline);
  } catch (error) {
    const mostOutput = Math.min(maxOutputTokens, Math.ceil((clock.awake() - startedAt) * MOST_TOKENS_PER_MS));
    const likely = mayBeCharged(error) ? worstCase(inputTokens, mostOutput, model.price) : NO_SPEND;
    if (!deadline.aborted) await recorder.write({ charge: { day, spend: subtract(likely, reserved) } });
    throw error;
  }

  const { message, truncated } = reply;
  const usage = reply.usage ?? { inputTokens, cachedTokens: 0, outputTokens: estimateTokens(message) };
  const cost = spendOf(usage, model.price);
  const data = {
    model: model.name,
    message,
    truncated,
    usage,
    usd: model.price && cost.usd,
    ms: clock.awake() - startedAt,
  };
  await recorder.write({ events: recording(data, reply), charge: { day, spend: subtract(cost, reserved) } });
  return null;
}
