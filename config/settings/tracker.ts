import { BUILT_IN_COLUMNS } from '../../core/issue.ts';
import type { LinearSignIn, RemoteTracker, TrackerSettings } from '../../core/settings.ts';
import type { Findings } from '../findings.ts';
import type { Written } from '../schema.ts';
import { builtInColumns, remoteColumns } from './columns.ts';
import type { Context } from './context.ts';
import { APP_KEYS, GITHUB_API, giteaApi, giteaSignIn, gitHubSignIn, webhooks } from './hosts.ts';

type WrittenTracker = Written['tracker'];
type Provider = WrittenTracker['provider'];

export const LINEAR_ENDPOINT = 'https://api.linear.app/graphql';

const PROVIDER = ['tracker', 'provider'];

const KEYS_OF: Record<RemoteTracker['kind'], readonly (keyof Provider)[]> = {
  linear: [
    'team',
    'project_slug',
    'assignee',
    'api_key',
    'client_id',
    'client_secret',
    'endpoint',
    'webhook_secret',
    'agent_sessions',
  ],
  github: ['repo', 'api_url', 'token', ...APP_KEYS, 'webhook_secret'],
  github_project: ['owner', 'number', 'api_url', 'token', ...APP_KEYS, 'webhook_secret'],
  gitea: ['repo', 'api_url', 'token', 'webhook_secret'],
};

export function trackerSettings(tracker: WrittenTracker, context: Context): TrackerSettings {
  const { findings } = context;
  const { kind, provider, required_labels: requiredLabels } = tracker;
  if (kind !== 'local') {
    warnOfOthersKeys(kind, provider, findings);
    // Where columns are labels, closing an issue finishes it.
    const columns =
      kind === 'github' || kind === 'gitea'
        ? { ...tracker.columns, done: tracker.columns.done ?? 'closed' }
        : tracker.columns;
    return {
      ...remoteTracker(kind, provider, context),
      ...webhooks(provider, PROVIDER, context),
      columns: remoteColumns(columns, findings),
      requiredLabels,
    };
  }
  if (findings.isInDoubt(['tracker', 'kind'])) return { kind, columns: BUILT_IN_COLUMNS, requiredLabels };
  if (Object.values(provider).some(Boolean)) {
    findings.warn(
      PROVIDER,
      'The built-in board ignores this. For another board, set its kind, such as "kind: linear".',
    );
  }
  return { kind, columns: builtInColumns(tracker.columns, findings), requiredLabels };
}

function warnOfOthersKeys(kind: RemoteTracker['kind'], provider: Provider, findings: Findings): void {
  const keys: readonly string[] = KEYS_OF[kind];
  for (const [key, value] of Object.entries(provider)) {
    if (value === undefined || keys.includes(key)) continue;
    findings.warn(providerKey(key), `A ${kind} board ignores this key. It takes: ${keys.join(', ')}.`);
  }
}

function remoteTracker(kind: RemoteTracker['kind'], provider: Provider, context: Context): RemoteTracker {
  const required = <Key extends keyof Provider>(key: Key, example: string) => {
    if (provider[key] === undefined)
      context.findings.missing(providerKey(key), `Add this key, as in "${key}: ${example}".`);
    return provider[key];
  };
  if (kind === 'linear') return linearTracker(provider, context);
  if (kind === 'gitea') {
    const apiUrl = giteaApi(required('api_url', 'https://git.example.com/api/v1') ?? '');
    return {
      kind,
      repo: required('repo', 'acme/app') ?? '',
      apiUrl,
      ...giteaSignIn(provider, apiUrl, PROVIDER, context),
    };
  }
  const apiUrl = provider.api_url ?? GITHUB_API;
  const server = { apiUrl, ...gitHubSignIn(provider, apiUrl, PROVIDER, context) };
  return kind === 'github'
    ? { kind, repo: required('repo', 'acme/app') ?? '', ...server }
    : { kind, owner: required('owner', 'acme') ?? '', number: required('number', '7') ?? 0, ...server };
}

function linearTracker(provider: Provider, context: Context): RemoteTracker {
  const { findings } = context;
  const hasScope = (['team', 'project_slug'] as const).some(
    (key) => provider[key] !== undefined || findings.isInDoubt(providerKey(key)),
  );
  if (!hasScope)
    findings.error(PROVIDER, 'Linear needs a team, a project_slug or both. Add "provider: { team: ENG }".');
  const endpoint = provider.endpoint ?? LINEAR_ENDPOINT;
  return {
    kind: 'linear',
    team: provider.team ?? null,
    projectSlug: provider.project_slug ?? null,
    assignee: provider.assignee ?? null,
    endpoint,
    ...linearSignIn(provider, endpoint, context),
  };
}

function linearSignIn(provider: Provider, audience: string, context: Context): LinearSignIn {
  const { findings, keeper } = context;
  const { api_key, client_id, client_secret, agent_sessions } = provider;
  if ((client_id ?? client_secret) === undefined) {
    if (agent_sessions) {
      const problem =
        'An API key cannot have agent sessions. Sign in as an application, with client_id and client_secret.';
      findings.error(providerKey('agent_sessions'), problem);
    }
    return { apiKey: keeper.keep(providerKey('api_key'), api_key ?? '$LINEAR_API_KEY', audience) };
  }
  if (api_key !== undefined) {
    findings.error(
      providerKey('api_key'),
      'Give either api_key, or client_id and client_secret. Remove one of the two.',
    );
  }
  for (const key of ['client_id', 'client_secret'] as const) {
    if (provider[key] === undefined)
      findings.missing(providerKey(key), 'OAuth needs both client_id and client_secret.');
  }
  const clientSecret = keeper.keep(providerKey('client_secret'), client_secret ?? '', audience);
  // Linear opens sessions only for an application that has a webhook.
  const hasSessions = agent_sessions ?? provider.webhook_secret !== undefined;
  return { oauth: { clientId: client_id ?? '', clientSecret, ...(hasSessions && { agentSessions: true }) } };
}

function providerKey(key: string) {
  return [...PROVIDER, key];
}
