import { useMemo } from 'preact/hooks';
import { DiffStat, totalOf } from '../diff/diff.tsx';
import { compact, dollars, elapsed } from '../lib/format.ts';
import { Icon } from '../ui/icon.tsx';
import { excerptOf } from './steps/find.ts';
import type { Step } from './steps/step.ts';

interface Props {
  step: Step;
  /** Its place among the `total` that are listed, from 1. */
  position: number;
  total: number;
  query: string;
  isSelected: boolean;
  onPick(step: Step): void;
}

/** Scrolling draws only the rows that come into sight. */
export function StepRow(props: Props) {
  return useMemo(() => <Row {...props} />, Object.values(props));
}

function Row({ step, position, total, query, isSelected, onPick }: Props) {
  const { seq, usage, ms, thread } = step;
  const changes = step.sections?.find((section) => section.as === 'diff');
  const excerpt = query && excerptOf(step, query);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the keys belong to the list, which keeps the focus.
    // biome-ignore lint/a11y/useFocusableInteractive: as above.
    <div
      id={`step-${seq}`}
      class="step"
      role="option"
      aria-selected={isSelected}
      aria-posinset={position}
      aria-setsize={total}
      data-kind={step.kind}
      data-tone={step.tone}
      onClick={() => onPick(step)}
    >
      <span class="step-figure">{seq}</span>
      <span class={thread ? 'step-what row threaded' : 'step-what row'}>
        <Icon name={step.icon} />
        <span class="step-label clipped">{step.label}</span>
        <span class={step.isCode ? 'step-summary clipped mono' : 'step-summary clipped'}>{step.summary}</span>
        {excerpt && <span class="step-excerpt clipped mono">{excerpt}</span>}
        {changes && <DiffStat {...totalOf(changes.files)} />}
        {thread && <span class="badge push for-wide">{thread}</span>}
      </span>
      <span class="step-figure step-usage">{usage && compact(usage.input_tokens + usage.output_tokens)}</span>
      <span class="step-figure step-usage">{usage?.usd != null && dollars(usage.usd).replace('under ', '<')}</span>
      <span class="step-figure">{ms !== undefined && elapsed(ms)}</span>
    </div>
  );
}

export function StepHeadings() {
  return (
    <div class="step step-head" aria-hidden="true">
      <span class="step-figure">#</span>
      <span class="step-label">Step</span>
      <span class="step-figure">Tokens</span>
      <span class="step-figure">Cost</span>
      <span class="step-figure">Time</span>
    </div>
  );
}
