import { exact } from '../../../core/eval/statistics/rates.ts';
import type { Gate, VariantReport } from './report.ts';

/** The trials that go missing are seldom a fair sample: a cap cuts short the long ones. */
export const LEAST_GRADED = 0.9;

/** Every variant must reach the threshold, with nearly all of its trials graded. */
export function gateFor(variants: readonly VariantReport[], threshold: number): Gate {
  const failures = variants.flatMap(({ name, trials, resolved_rate }): Gate['failures'] => {
    if (resolved_rate === null || trials.graded / trials.planned < LEAST_GRADED) {
      return [{ variant: name, reason: 'incomplete' }];
    }
    return resolved_rate < exact(threshold) ? [{ variant: name, reason: 'below_threshold' }] : [];
  });
  return { threshold, passed: variants.length > 0 && failures.length === 0, failures };
}
