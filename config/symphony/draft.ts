import type { Checkout } from '../../core/ports/checkouts.ts';
import { type Environment, variableIn } from '../environment.ts';
import { isMap } from '../fields.ts';
import type { Findings } from '../findings.ts';

export type Block = Record<PropertyKey, unknown>;

/** A Symphony file's front matter, which is changed in place until it is Drover's. */
export interface Draft {
  data: Block;
  /** The one that holds the file. */
  checkout: Checkout | null;
  env: Environment;
  findings: Findings;
}

/** The block under a key, made if it is absent. Where something else is written, changes to the block go nowhere. */
export function blockIn(parent: Block, key: string): Block {
  parent[key] ??= {};
  return isMap(parent[key]) ? parent[key] : {};
}

/** Removes a key, and returns what it held. */
export function take(parent: Block, key: string): unknown {
  const value = parent[key];
  delete parent[key];
  return value ?? undefined;
}

/** The text of a value, or of the variable that it names. */
export function textOf(value: unknown, env: Environment): string | undefined {
  const name = variableIn(value);
  if (name !== undefined) return env.get(name)?.trim();
  return typeof value === 'string' ? value.trim() || undefined : undefined;
}
