import { percent } from '../../../../core/text/format.ts';
import './plot.css';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { figuresOf } from '../../../evals/report/wording.ts';
import { markOf, Panel, type Props, VariantName } from './parts.tsx';
import { layOut, MARGIN, type Point, RADIUS } from './plot-layout.ts';

const HEIGHT = 340;
const RATES = [0, 0.25, 0.5, 0.75, 1];
const NOTE = 'Higher and further left is better. The bars are 95% intervals.';
const MOVED_NOTE = 'A point that would hide another stands beside its place, joined to it by a dotted line.';

function useWidth() {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(600);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setWidth(entry.contentRect.width));
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return [ref, width] as const;
}

/** The ranking's table has all that this shows. */
export function Plot({ report }: Props) {
  const [frame, width] = useWidth();
  if (report.variants.every(({ rank }) => rank === null)) return null;
  const { title, ticks, axisEnd, yOf, points } = layOut(report.variants, width, HEIGHT);
  const right = width - MARGIN.right;
  const isMoved = points.some(({ x, trueX }) => x !== trueX);
  return (
    <Panel title="Cost against success" note={isMoved ? `${NOTE} ${MOVED_NOTE}` : NOTE}>
      <div class="plot" ref={frame}>
        <svg width={width} height={HEIGHT} role="img" aria-label={`Resolved rate against ${title.toLowerCase()}`}>
          {axisEnd < right && (
            <g class="unpriced">
              <rect x={axisEnd} y={yOf(1)} width={right - axisEnd} height={yOf(0) - yOf(1)} />
              <text x={(axisEnd + right) / 2} y={yOf(0) + 24}>
                Unpriced
              </text>
            </g>
          )}
          {RATES.map((rate) => (
            <g key={rate} class="rule">
              <line x1={MARGIN.left} x2={right} y1={yOf(rate)} y2={yOf(rate)} />
              <text x={MARGIN.left - 8} y={yOf(rate) + 4}>
                {percent(rate)}
              </text>
            </g>
          ))}
          {ticks.map(({ x, text }) => (
            <text key={text} x={x} y={yOf(0) + 24}>
              {text}
            </text>
          ))}
          <text x={(MARGIN.left + axisEnd) / 2} y={HEIGHT - 4}>
            {title}
          </text>
          {points.map(({ place, x, trueX, y, top, bottom }) => (
            <g key={place} data-hue={markOf(place).hue}>
              <path class="whisker" d={`M${x - 4} ${top}h8m-4 0V${bottom}m-4 0h8`} />
              <line class="tether" x1={trueX} x2={x} y1={y} y2={y} />
            </g>
          ))}
          {points.map((point) => (
            <Marker key={point.place} {...point} />
          ))}
        </svg>
      </div>
      {points.some(({ side }) => side === null) && (
        <ul class="legend row wrap">
          {points.map(({ variant: { name } }) => (
            <li key={name}>
              <VariantName report={report} name={name} />
            </li>
          ))}
        </ul>
      )}
    </Panel>
  );
}

function Marker({ variant, place, x, y, side }: Point) {
  const { letter, hue } = markOf(place);
  const { rate, interval, cost } = figuresOf(variant);
  return (
    <g class="point" data-hue={hue} transform={`translate(${x} ${y})`}>
      <title>{`${variant.name}: ${rate} resolved (${interval}). Cost of a trial: ${cost}`}</title>
      <circle r={RADIUS} />
      <text y="4">{letter}</text>
      {side && (
        <text class={side} x={(side === 'right' ? 1 : -1) * (RADIUS + 5)} y="4">
          {variant.name}
        </text>
      )}
    </g>
  );
}
