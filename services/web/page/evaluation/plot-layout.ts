/** Where things go in the plot of cost against success. */

import type { VariantReport } from '../../../evals/report/report.ts';
import { compact, roundedUp } from '../lib/format.ts';

export const RADIUS = 10;
export const MARGIN = { top: 20, right: 20, bottom: 46, left: 48 };

/** From one point's centre to the next that is moved aside. */
const PITCH = 2 * RADIUS + 3;
/** Costs that differ by more than this are drawn on a logarithmic scale. */
const WIDEST_LINEAR = 30;
const CHARACTER_WIDTH = 6.6;
const LONGEST_LABEL = 28;

export interface Point {
  variant: VariantReport;
  /** In the ranking. */
  place: number;
  /** Where it is drawn, which is beside `trueX` if it would hide another. */
  x: number;
  trueX: number;
  y: number;
  top: number;
  bottom: number;
  /** Where its name fits, if anywhere. */
  side: 'left' | 'right' | null;
}

export interface Layout {
  title: string;
  ticks: { x: number; text: string }[];
  /** Where the axis ends. Variants with no price stand to the right of it. */
  axisEnd: number;
  yOf(rate: number): number;
  points: Point[];
}

const money = (usd: number) =>
  `$${usd.toLocaleString('en-US', { minimumFractionDigits: 2, maximumFractionDigits: 8 })}`;

/** Cost is in dollars, or in tokens if no variant cost any. */
export function layOut(variants: readonly VariantReport[], width: number, height: number): Layout {
  const inDollars = variants.some(({ usd_per_trial }) => usd_per_trial);
  const graded = variants.flatMap((variant, place) => {
    const { resolved_rate: rate, interval, usd_per_trial, tokens_per_trial } = variant;
    const cost = inDollars ? usd_per_trial : tokens_per_trial;
    return rate === null || !interval ? [] : { variant, place, rate, interval, cost };
  });
  const costs = graded.flatMap(({ cost }) => cost ?? []);
  const right = width - MARGIN.right;
  const unpriced = graded.length - costs.length;
  const axisEnd = right - (unpriced > 0 ? Math.min(width / 3, Math.max(64, (unpriced + 1) * PITCH)) : 0);
  const scale = scaleFor(costs, axisEnd - MARGIN.left);
  const xOf = (cost: number) => MARGIN.left + RADIUS + scale.shareOf(cost) * (axisEnd - MARGIN.left - 4 * RADIUS);
  const yOf = (rate: number) => MARGIN.top + (1 - rate) * (height - MARGIN.top - MARGIN.bottom);

  const points: Point[] = [];
  for (const { variant, place, rate, interval, cost } of graded) {
    const trueX = cost === null ? (axisEnd + right) / 2 : xOf(cost);
    const extent = { y: yOf(rate), top: yOf(interval.high), bottom: yOf(interval.low) };
    const [from, to] = cost === null ? [axisEnd + RADIUS, right] : [MARGIN.left, axisEnd];
    const x = nearestFree(trueX, extent.y, points, from, to);
    points.push({ variant, place, x, trueX: cost === null ? x : trueX, ...extent, side: null });
  }
  placeLabels(points, width);
  return {
    title: `${inDollars ? 'Cost' : 'Tokens'} per trial${scale.isLogarithmic ? ' (logarithmic)' : ''}`,
    ticks: scale.ticks.map((cost) => ({ x: xOf(cost), text: (inDollars ? money : compact)(cost) })),
    axisEnd,
    yOf,
    points,
  };
}

function scaleFor(costs: readonly number[], room: number) {
  const [least, most] = [Math.min(...costs), Math.max(...costs) || 1];
  const mostTicks = Math.max(2, Math.min(6, Math.floor(room / 70)));
  const upTo = (last: number) => Array.from({ length: last + 1 }, (_, index) => index);
  if (least > 0 && most / least > WIDEST_LINEAR) {
    const [from, to] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(most))];
    const every = Math.ceil((to - from) / mostTicks);
    const ticks = upTo(Math.floor((to - from) / every)).map((index) => 10 ** (from + index * every));
    return { isLogarithmic: true, ticks, shareOf: (cost: number) => (Math.log10(cost) - from) / (to - from) };
  }
  const step = roundedUp(most / mostTicks);
  const steps = Math.ceil(most / step);
  const ticks = upTo(steps).map((index) => index * step);
  return { isLogarithmic: false, ticks, shareOf: (cost: number) => cost / (steps * step) };
}

function nearestFree(x: number, y: number, others: readonly Point[], from: number, to: number): number {
  const isFree = (at: number) => others.every((other) => Math.hypot(other.x - at, other.y - y) >= PITCH);
  for (let shift = 0; shift < to - from; shift++) {
    const found = [x + shift, x - shift].find((at) => at >= from && at <= to && isFree(at));
    if (found !== undefined) return found;
  }
  return x;
}

/** A name goes only where it crosses no point, interval or other name. The legend has them all. */
function placeLabels(points: Point[], width: number): void {
  const taken = points.flatMap(({ x, y, top, bottom }) => [
    { left: x - RADIUS, right: x + RADIUS, top: y - RADIUS, bottom: y + RADIUS },
    { left: x, right: x, top, bottom },
  ]);
  for (const point of points.filter(({ variant }) => variant.name.length <= LONGEST_LABEL)) {
    const length = point.variant.name.length * CHARACTER_WIDTH + RADIUS;
    const boxAt = (left: number) => ({ left, right: left + length, top: point.y - 7, bottom: point.y + 7 });
    const boxes = { right: boxAt(point.x + RADIUS + 1), left: boxAt(point.x - RADIUS - 1 - length) };
    const fits = ({ left, right, top, bottom }: ReturnType<typeof boxAt>) =>
      left >= MARGIN.left &&
      right <= width &&
      taken.every((box) => box.right < left || box.left > right || box.bottom < top || box.top > bottom);
    point.side = (['right', 'left'] as const).find((side) => fits(boxes[side])) ?? null;
    if (point.side) taken.push(boxes[point.side]);
  }
}
