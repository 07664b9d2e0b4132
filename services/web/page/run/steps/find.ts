import { plainText } from '../../text/control-sequences.ts';
import type { Step } from './step.ts';

const LEAD = 24;

export const FILTERS = {
  All: () => true,
  Tools: (step) => step.kind === 'tool',
  Changes: (step) => step.sections?.some(({ as }) => as === 'diff') ?? false,
  Marked: (step) => step.tone !== 'plain',
} satisfies Record<string, (step: Step) => boolean>;

export type Filter = keyof typeof FILTERS;

const texts = new WeakMap<Step, string>();

function textOf(step: Step): string {
  let text = texts.get(step);
  if (text === undefined) {
    // A model's calls are found where they ran, and not twice.
    const sections = step.sections?.filter(({ as }) => step.kind !== 'model' || as === 'markdown') ?? [];
    const parts = sections.map(({ text }) => (text.includes('\x1b') ? plainText(text) : text));
    text = [step.label, step.summary, ...parts, ...Object.values(step.facts ?? {}).filter(Boolean)].join('\n');
    texts.set(step, text);
  }
  return text;
}

/** Finds the words as they are typed, in any case. */
export function patternOf(query: string, flags = 'i'): RegExp {
  return new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), flags);
}

export function findSteps(steps: readonly Step[], filter: Filter, query: string): readonly Step[] {
  const pattern = patternOf(query);
  return steps.filter((step) => FILTERS[filter](step) && (query === '' || pattern.test(textOf(step))));
}

/** The text around a match that the step's row would not show. */
export function excerptOf(step: Step, query: string): string | null {
  const pattern = patternOf(query);
  if (pattern.test(`${step.label}\n${step.summary}`)) return null;
  const text = textOf(step);
  const at = text.search(pattern);
  const start = Math.max(at - LEAD, text.lastIndexOf('\n', at) + 1);
  return text.slice(start, at + 8 * LEAD).split('\n')[0] ?? null;
}
