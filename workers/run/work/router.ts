import { Outage } from '../../../core/errors.ts';
import type { Model } from '../../../core/ports/model.ts';
import type { Route } from '../../../core/run/journal.ts';
import { routesFor } from '../../../core/run/routing.ts';
import { modelOf } from '../../../core/run/spec.ts';
import { despiteOutages } from '../outages.ts';
import type { Run } from '../run.ts';

/** How long a provider that failed is passed over. It doubles, since each look at a silent one takes minutes. */
const FIRST_REST_MS = 30_000;
const LONGEST_REST_MS = 10 * 60_000;

type Attempt<Result> = (model: Model, route: Route) => Promise<Result>;

/** Sends each call to the best model whose provider is up. */
export class Router {
  readonly #run: Run;
  readonly #chosen: Model;
  readonly #down = new Map<string, { outage: Outage; restMs: number; since: number }>();

  constructor(run: Run, chosen: Model) {
    this.#run = run;
    this.#chosen = chosen;
  }

  async open(key: string): Promise<Model> {
    const { spec } = this.#run;
    return key === spec.agent.model ? this.#chosen : this.#run.model(modelOf(spec, key));
  }

  /** It is an outage of the run only while every model on the route is down. */
  call<Result>(role: Route['role'], attempt: Attempt<Result>): Promise<Result> {
    return despiteOutages(this.#run, () => this.#tryEach(role, attempt));
  }

  async #tryEach<Result>(role: Route['role'], attempt: Attempt<Result>): Promise<Result> {
    const { spec, recorder, clock } = this.#run;
    const routes = routesFor(role, spec, recorder.entries);
    const isResting = ({ used }: Route) => {
      const failure = this.#down.get(used);
      return failure !== undefined && clock.now() < failure.since + failure.restMs;
    };
    const outages: Outage[] = [];
    for (const route of routes.toSorted((a, b) => Number(isResting(a)) - Number(isResting(b)))) {
      const before = this.#down.get(route.used);
      if (before && clock.now() < (before.outage.retryAt ?? 0)) {
        outages.push(before.outage);
        continue;
      }
      try {
        const result = await attempt(await this.open(route.used), route);
        this.#down.delete(route.used);
        return result;
      } catch (outage) {
        if (!(outage instanceof Outage)) throw outage;
        const restMs = before ? Math.min(before.restMs * 2, LONGEST_REST_MS) : FIRST_REST_MS;
        this.#down.set(route.used, { outage, restMs, since: clock.now() });
        if (routes.length > 1) this.#run.log.warn({ model: route.used }, outage.message);
        outages.push(outage);
      }
    }
    throw outages.toSorted((a, b) => (a.retryAt ?? 0) - (b.retryAt ?? 0))[0];
  }
}
