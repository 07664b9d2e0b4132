import { useMemo } from 'preact/hooks';
import type { Step } from './steps/step.ts';
import { endOf } from './steps/timeline.ts';

const WIDTH = 1000;
const LANES = { mark: 1, model: 10, tool: 19 };
const THINNEST = 2;

/** One path for each kind and tone, however many steps there are. */
function pathsOf(steps: readonly Step[], scale: number) {
  const paths = new Map<string, { step: Step; d: string; end: number }>();
  for (const step of steps) {
    const key = `${step.kind} ${step.tone}`;
    const path = paths.get(key) ?? { step, d: '', end: -1 };
    const from = Math.min(WIDTH - THINNEST, Math.round(step.offset * scale));
    const to = Math.max(from + THINNEST, Math.round(endOf(step) * scale) - 1);
    if (to > path.end) path.d += `M${from} ${LANES[step.kind]}H${to}v7H${from}Z`;
    paths.set(key, { ...path, end: Math.max(to, path.end) });
  }
  // What is marked is drawn last, on top.
  return [...paths].sort(([, a], [, b]) => Number(a.step.tone !== 'plain') - Number(b.step.tone !== 'plain'));
}

interface Props {
  steps: readonly Step[];
  /** The length of the whole run. */
  ms: number;
  selected: Step | undefined;
  onSelect(step: Step): void;
}

/** Where the run's time went, from left to right. It offers nothing that the list does not offer to a keyboard. */
export function Minimap({ steps, ms, selected, onSelect }: Props) {
  const scale = WIDTH / ms;
  const paths = useMemo(() => pathsOf(steps, scale), [steps, scale]);

  function scrub(event: PointerEvent & { currentTarget: SVGElement }) {
    if (event.buttons !== 1) return;
    const { left, width } = event.currentTarget.getBoundingClientRect();
    const offset = ((event.clientX - left) / width) * ms;
    const step = steps.findLast((each) => each.offset <= offset) ?? steps[0];
    if (step) onSelect(step);
  }

  return (
    <div class="minimap" aria-hidden="true">
      <div class="minimap-lanes">
        <span>Events</span>
        <span>Model</span>
        <span>Tools</span>
      </div>
      <svg
        aria-hidden="true"
        viewBox={`0 0 ${WIDTH} 27`}
        preserveAspectRatio="none"
        onPointerDown={scrub}
        onPointerMove={scrub}
      >
        {Object.values(LANES).map((y) => (
          <rect key={y} class="minimap-lane" y={y} width={WIDTH} height="7" />
        ))}
        {paths.map(([key, { step, d }]) => (
          <path key={key} d={d} data-kind={step.kind} data-tone={step.tone} />
        ))}
        {selected && <path class="minimap-cursor" d={`M${((selected.offset + endOf(selected)) / 2) * scale} -1v29`} />}
      </svg>
    </div>
  );
}
