import { parseEnv } from 'node:util';

/** The variables that are set. An empty one counts as unset. */
export type Environment = ReadonlyMap<string, string>;

export const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

export function environmentOf(real: NodeJS.ProcessEnv, dotenv: string): Environment {
  const variables = new Map<string, string>();
  for (const [name, value] of [...Object.entries(parseEnv(dotenv)), ...Object.entries(real)]) {
    if (value?.trim()) variables.set(name, value);
    else if (value !== undefined) variables.delete(name);
  }
  return variables;
}

/** `NAME`, for a value that is exactly `$NAME`. */
export function variableIn(value: unknown): string | undefined {
  if (typeof value !== 'string' || !value.startsWith('$')) return undefined;
  return VARIABLE_NAME.test(value.slice(1)) ? value.slice(1) : undefined;
}

export function howToSet(name: string): string {
  return `Export it, or add the line ${name}=... to the .env file beside the workflow.`;
}
