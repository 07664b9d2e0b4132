/** The keys that GitHub and Gitea take, which are the same for a board and for a forge. */

import type { GitHubSignIn, SecretRef, Webhooks } from '../../core/settings.ts';
import type { KeyPath } from '../key-path.ts';
import type { Written } from '../schema.ts';
import type { Context } from './context.ts';

export type HostKeys = Omit<NonNullable<Written['repos'][number]>['forge'], 'kind'>;

export const GITHUB_API = 'https://api.github.com';
export const APP_KEYS = ['app_id', 'private_key', 'installation_id'] as const;

/** From the address of the server, or of its API. */
export function giteaApi(url: string): string {
  return `${url.replace(/\/api(\/v1)?$/, '')}/api/v1`;
}

export function giteaSignIn(keys: HostKeys, audience: string, path: KeyPath, context: Context): { token: SecretRef } {
  return { token: context.keeper.keep([...path, 'token'], keys.token ?? '$GITEA_TOKEN', audience) };
}

export function gitHubSignIn(keys: HostKeys, audience: string, path: KeyPath, context: Context): GitHubSignIn {
  const { findings, keeper } = context;
  const { token, app_id, private_key, installation_id } = keys;
  if ((app_id ?? private_key ?? installation_id) === undefined) {
    return { token: keeper.keep([...path, 'token'], token ?? '$GITHUB_TOKEN', audience) };
  }
  if (token !== undefined) {
    findings.error([...path, 'token'], 'Give either token, or app_id and private_key. Remove one of the two.');
  }
  for (const key of ['app_id', 'private_key'] as const) {
    if (keys[key] === undefined) findings.missing([...path, key], 'A GitHub App needs both app_id and private_key.');
  }
  const privateKey = keeper.keep([...path, 'private_key'], private_key ?? '', audience);
  return { app: { appId: app_id ?? '', privateKey, installationId: installation_id ?? null } };
}

export function webhooks({ webhook_secret }: HostKeys, path: KeyPath, { keeper }: Context): Webhooks {
  return webhook_secret === undefined
    ? {}
    : { webhookSecret: keeper.keep([...path, 'webhook_secret'], webhook_secret) };
}
