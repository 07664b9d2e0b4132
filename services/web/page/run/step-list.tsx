import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { StepRow } from './step-row.tsx';
import type { Step } from './steps/step.ts';

/** Every row has this height, so which are in sight is a matter of division. */
const ROW = matchMedia('(pointer: coarse)').matches ? 40 : 30;
const SPARE_ROWS = 12;

interface Props {
  steps: readonly Step[];
  selected: Step | undefined;
  query: string;
  onPick(step: Step): void;
  /** A person has scrolled up from the last row. */
  onLeaveEnd(): void;
}

/** Draws only the rows in sight, and brings the selected one into sight. */
export function StepList({ steps, selected, query, onPick, onLeaveEnd }: Props) {
  const ref = useRef<HTMLDivElement>(null);
  const [sight, setSight] = useState({ top: 0, height: 0 });
  const index = selected ? steps.indexOf(selected) : -1;

  function measure() {
    const list = ref.current;
    if (list) setSight({ top: list.scrollTop, height: list.clientHeight });
  }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    const list = ref.current;
    if (!list || index < 0) return;
    const [highest, lowest] = [index * ROW, (index + 1) * ROW - list.clientHeight];
    const nearest = Math.min(highest, Math.max(lowest, list.scrollTop));
    const isFar = Math.abs(nearest - list.scrollTop) > 3 * ROW;
    list.scrollTop = isFar ? (highest + lowest) / 2 : nearest;
    measure();
  }, [index, sight.height]);

  function onScroll({ currentTarget: list }: { currentTarget: HTMLElement }) {
    const isAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < ROW;
    if (list.scrollTop < sight.top && !isAtEnd) onLeaveEnd();
    measure();
  }

  const top = Math.min(sight.top, steps.length * ROW - sight.height);
  const first = Math.max(0, Math.floor(top / ROW) - SPARE_ROWS);
  const rows = steps.slice(first, first + Math.ceil(sight.height / ROW) + 2 * SPARE_ROWS);
  return (
    <div
      ref={ref}
      class="step-list"
      role="listbox"
      aria-label="Steps"
      aria-activedescendant={selected && `step-${selected.seq}`}
      tabIndex={0}
      onScroll={onScroll}
      onKeyDown={({ key }) => key === 'Enter' && selected && onPick(selected)}
    >
      <div style={{ '--row': `${ROW}px`, height: `${steps.length * ROW}px`, paddingTop: `${first * ROW}px` }}>
        {rows.map((step, at) => (
          <StepRow
            key={step.seq}
            step={step}
            position={first + at + 1}
            total={steps.length}
            query={query}
            isSelected={step === selected}
            onPick={onPick}
          />
        ))}
      </div>
    </div>
  );
}
