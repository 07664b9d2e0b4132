import type { SandboxSettings, SecretRef } from '../../core/settings.ts';
import { VARIABLE_NAME, variableIn } from '../environment.ts';
import type { Written } from '../schema.ts';
import type { Context } from './context.ts';

export function sandboxSettings({ sandbox, permissions }: Written, { findings, keeper }: Context): SandboxSettings {
  const env = new Map<string, string | SecretRef>();
  for (const [name, value] of Object.entries(sandbox.env)) {
    const path = ['sandbox', 'env', name];
    if (!VARIABLE_NAME.test(name)) {
      findings.error(path, "A variable's name is made of letters, digits and _. Write each as NAME: value.");
    } else if (permissions.secrets.includes(name) && variableIn(value) !== name) {
      findings.error(path, 'permissions.secrets passes this variable in too. Remove one of the two.');
    }
    env.set(name, variableIn(value) === undefined ? value : keeper.keep(path, value));
  }
  for (const name of permissions.secrets) {
    if (!env.has(name)) env.set(name, keeper.keep(['permissions', 'secrets'], `$${name}`));
  }
  return {
    kind: sandbox.kind,
    image: sandbox.image ?? null,
    cpus: sandbox.cpus,
    memoryBytes: sandbox.memory,
    env: Object.fromEntries(env),
  };
}
