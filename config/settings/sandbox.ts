import { posix } from 'node:path';
import type { Registry, SandboxSettings, SecretRef, Service } from '../../core/settings.ts';
import { VARIABLE_NAME, variableIn } from '../environment.ts';
import type { KeyPath } from '../key-path.ts';
import type { Written } from '../schema.ts';
import type { Context } from './context.ts';

export function sandboxSettings({ sandbox, permissions }: Written, context: Context): SandboxSettings {
  const { findings, keeper } = context;
  const env = new Map<string, string | SecretRef>();
  for (const [name, value] of Object.entries(sandbox.env)) {
    const path = ['sandbox', 'env', name];
    if (!VARIABLE_NAME.test(name)) {
      findings.error(path, "A variable's name is made of letters, digits and _. Write each as NAME: value.");
    } else if (permissions.secrets.includes(name) && variableIn(value) !== name) {
      findings.error(path, 'permissions.secrets passes this variable in too. Remove one of the two.');
    }
    env.set(name, textOrSecret(path, value, context));
  }
  for (const name of permissions.secrets) {
    if (!env.has(name)) env.set(name, keeper.keep(['permissions', 'secrets'], `$${name}`));
  }
  return {
    kind: sandbox.kind,
    image: imageOf(sandbox.image, context),
    cpus: sandbox.cpus,
    memoryBytes: sandbox.memory,
    env: Object.fromEntries(env),
    services: servicesOf(sandbox, context),
    registries: registriesOf(sandbox, context),
  };
}

function textOrSecret(path: KeyPath, value: string, { keeper }: Context): string | SecretRef {
  return variableIn(value) === undefined ? value : keeper.keep(path, value);
}

/** No image's name can start with a dot or a slash, or have a capital letter in it, so the two are never confused. */
function imageOf(image: string | undefined, { findings }: Context): SandboxSettings['image'] {
  if (image === undefined) return null;
  if (!/^[./]|^[^:]*(Docker|Container)file[^:]*$/.test(image)) return image;
  const dockerfile = posix.normalize(image);
  if (/^(\/|\.\.?(\/|$))|\/$/.test(dockerfile)) {
    findings.error(
      ['sandbox', 'image'],
      "Give a Dockerfile's path from the top of the repository, as in ci/Dockerfile.",
    );
  }
  return { dockerfile };
}

function servicesOf({ kind, services }: Written['sandbox'], context: Context): Service[] {
  const { findings } = context;
  if (kind === 'host' && Object.keys(services).length > 0) {
    findings.error(['sandbox', 'services'], 'Services are containers. Remove them, or set sandbox.kind to docker.');
  }
  return Object.entries(services).map(([name, { image, env, command, health }]) => {
    const path = ['sandbox', 'services', name];
    if (image === undefined) findings.missing([...path, 'image'], "Give this service's image.");
    const variables = Object.entries(env).map(([key, value]) => [
      key,
      textOrSecret([...path, 'env', key], value, context),
    ]);
    return {
      name,
      image: image ?? '',
      env: Object.fromEntries(variables),
      command: command ?? null,
      health: health ?? null,
    };
  });
}

function registriesOf({ registries }: Written['sandbox'], { findings, keeper }: Context): Registry[] {
  return registries.flatMap((registry, index) => {
    const path = ['sandbox', 'registries', index];
    const { url, token, username = null } = registry ?? {};
    if (url === undefined) findings.missing([...path, 'url'], "Give the registry's address.");
    if (token === undefined) findings.missing([...path, 'token'], "Give the registry's token, as $NAME.");
    return url && token ? { url, token: keeper.keep([...path, 'token'], token, url), username } : [];
  });
}
