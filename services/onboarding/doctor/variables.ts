import type { SecretRef, Secrets } from '../../../core/settings.ts';
import { type Examination, type Finding, failureOf } from './examination.ts';

/** The failures of the unset variables that these settings refer to, for a check's `needs`. */
export type Unset = (...settings: unknown[]) => Finding[];

function variablesIn(value: unknown): SecretRef[] {
  if (typeof value !== 'object' || value === null) return [];
  if ('ref' in value && typeof value.ref === 'string') return value.ref.startsWith('$') ? [{ ref: value.ref }] : [];
  return Object.values(value).flatMap(variablesIn);
}

export function examineVariables(exam: Examination, settings: unknown, secrets: Secrets): Unset {
  const namesIn = (value: unknown) => [...new Set(variablesIn(value).map(({ ref }) => ref))];
  const failures = new Map<string, Finding>();
  for (const ref of namesIn(settings)) {
    try {
      secrets.require({ ref });
    } catch (error) {
      failures.set(ref, exam.note(ref, failureOf(error)));
    }
  }
  const set = namesIn(settings).filter((ref) => !failures.has(ref));
  if (set.length > 0) exam.note('Variables', { status: 'passed', message: `Set: ${set.join(', ')}.` });
  return (...parts) => namesIn(parts).flatMap((ref) => failures.get(ref) ?? []);
}
