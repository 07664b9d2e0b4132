/** Which model the built-in agent calls next. All of it follows from the spec and the journal. */

import { sameName } from '../issue.ts';
import { misfitOf } from './agents.ts';
import type { JournalEntry, JournalEvent, Route } from './journal.ts';
import type { RunSpec } from './spec.ts';

type Role = Route['role'];

/** The route of the latest call in this role, and what has happened since. */
function latest(role: Role, entries: readonly JournalEntry[]) {
  const index = entries.findLastIndex(({ type, data }) => type === 'model_call' && data.route?.role === role);
  const entry = entries[index];
  return { route: entry?.type === 'model_call' ? entry.data.route : undefined, since: entries.slice(index + 1) };
}

/** The chosen model, or the one that failed checks have escalated to since it was chosen. */
export function mainModel({ agent, models, isModelPinned }: RunSpec, entries: readonly JournalEntry[]): string {
  const { route, since } = latest('main', entries);
  const current = route && models[route.meant];
  if (!route || !current || misfitOf('builtin', current) || route.chosen !== agent.model || isModelPinned) {
    return agent.model;
  }
  const hasFailed = since.some(({ type, data }) => type === 'rejected' && data.failure.code === 'checks_failed');
  return (hasFailed && current.escalation) || route.meant;
}

export function smallModel({ models }: RunSpec): string | undefined {
  return Object.entries(models).find(([key, model]) => sameName(key, 'small') && !misfitOf('builtin', model))?.[0];
}

/** The routes to try, best first. The main model stands in for a small one that is missing or down. */
export function routesFor(wanted: Role, spec: RunSpec, entries: readonly JournalEntry[]): Route[] {
  const main = mainModel(spec, entries);
  const small = wanted === 'small' ? smallModel(spec) : undefined;
  const keys = new Set([...withFallbacks(small, spec), ...withFallbacks(main, spec)]);
  return [...keys].map((used) => ({
    role: small ? 'small' : 'main',
    chosen: spec.agent.model,
    meant: small ?? main,
    used,
  }));
}

function withFallbacks(first: string | undefined, { models }: RunSpec): Set<string> {
  const chain = new Set(first === undefined ? [] : [first]);
  for (const key of chain) {
    const next = models[key]?.fallback;
    if (next) chain.add(next);
  }
  return chain;
}

/** What to record before a call on this route, if the one before it went to another model. */
export function switchTo(route: Route, entries: readonly JournalEntry[]): JournalEvent[] {
  const before = latest(route.role, entries).route ?? { ...route, used: route.meant };
  const changes: Extract<JournalEvent, { type: 'model_switch' }>['data'][] = [];
  if (route.meant !== before.meant) {
    changes.push({
      from: before.used,
      to: route.meant,
      reason: route.meant === route.chosen ? 'chosen' : 'escalation',
    });
  }
  const from = changes[0]?.to ?? before.used;
  changes.push({ from, to: route.used, reason: route.used === route.meant ? 'recovery' : 'fallback' });
  return changes.filter(({ from, to }) => from !== to).map((data) => ({ type: 'model_switch', data }));
}
