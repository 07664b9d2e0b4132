import { misfitOf } from '../../core/run/agents.ts';
import type { ModelSettings } from '../../core/settings.ts';
import type { Findings } from '../findings.ts';

type Models = ReadonlyMap<string, ModelSettings>;

/** Reports each `fallback` and `escalation` that the built-in agent, which alone follows them, could not follow. */
export function checkRoutes(models: Models, findings: Findings): void {
  const circle = [...models.keys()].find((key) => escalatesToItself(key, models));
  for (const [key, model] of models) {
    for (const link of ['fallback', 'escalation'] as const) {
      const path = ['models', key, link];
      const target = models.get(model[link] ?? '');
      if (!target) continue;
      if (target === model) findings.error(path, `A model cannot be its own ${link}. Name another, or remove this.`);
      else if (misfitOf('builtin', model)) {
        findings.warn(path, 'This has no effect: only the built-in agent switches models, and it cannot use this one.');
      } else if (misfitOf('builtin', target)) {
        findings.error(path, `The built-in agent cannot switch to a model with "api: ${target.api}". Name another.`);
      } else if (link === 'escalation' && key === circle) {
        findings.error(path, `Escalation from "${key}" leads back to it. The strongest model must have none.`);
      }
    }
  }
}

function escalatesToItself(key: string, models: Models): boolean {
  const reached = new Set([key]);
  for (const each of reached) {
    const next = models.get(each)?.escalation;
    if (next === key) return true;
    if (next) reached.add(next);
  }
  return false;
}
