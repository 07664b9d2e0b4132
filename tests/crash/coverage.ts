const SIDES = ['before', 'after'];

/**
 * Which points have had a kill on which side. A point is owed its kills unless some undisturbed story has gone by
 * without it, which shows that it comes and goes with timing. Those are hit too when they come.
 */
export class Coverage {
  /** The sides that each point still lacks. */
  #lacking = new Map();
  #varying = new Set();

  /** Takes the points of an undisturbed story. */
  constructor(points) {
    for (const point of points) this.#lacking.set(point, [...SIDES]);
  }

  /** Takes the points of one more undisturbed story. */
  compareWith(points) {
    for (const [point] of this.#lacking) if (!points.has(point)) this.#varying.add(point);
  }

  /** The side on which the caller must now kill, or null. */
  claim(point) {
    return this.#lacking.get(point)?.shift() ?? null;
  }

  get size() {
    return this.#lacking.size;
  }

  /** The points that have not been hit on both sides. */
  get missed() {
    return [...this.#lacking].filter(([, sides]) => sides.length > 0).map(([point]) => point);
  }

  get owed() {
    return this.missed.filter((point) => !this.#varying.has(point));
  }
}
