import { BUILT_IN_COLUMN_NAMES, BUILT_IN_COLUMNS, type Columns, ROLES, type Role, sameName } from '../../core/issue.ts';
import type { LinearSignIn, TrackerSettings } from '../../core/settings.ts';
import { suggest } from '../../support/spelling.ts';
import type { Findings } from '../findings.ts';
import type { Written } from '../schema.ts';
import type { Context } from './context.ts';

type WrittenTracker = Written['tracker'];

export const LINEAR_ENDPOINT = 'https://api.linear.app/graphql';

/** Moving a card to one of these tells Drover to do something, so the column can mean nothing else. */
const COMMANDING_ROLES: readonly Role[] = ['ready', 'merging', 'done', 'canceled'];

export function trackerSettings(tracker: WrittenTracker, context: Context): TrackerSettings {
  const { findings } = context;
  const { webhook_secret, ...provider } = tracker.provider;
  const requiredLabels = tracker.required_labels;
  if (webhook_secret !== undefined) {
    findings.warn(providerKey('webhook_secret'), 'This version of Drover only polls, so this key is ignored.');
  }
  if (tracker.kind === 'linear') {
    return { ...linearProvider(provider, context), columns: remoteColumns(tracker.columns, findings), requiredLabels };
  }
  if (findings.isInDoubt(['tracker', 'kind'])) return { kind: 'local', columns: BUILT_IN_COLUMNS, requiredLabels };
  if (Object.values(provider).some(Boolean)) {
    findings.warn(['tracker', 'provider'], 'The built-in board ignores this. For Linear, add "kind: linear".');
  }
  return { kind: 'local', columns: builtInColumns(tracker.columns, findings), requiredLabels };
}

function linearProvider(provider: WrittenTracker['provider'], context: Context) {
  const { findings } = context;
  const hasScope = (['team', 'project_slug'] as const).some(
    (key) => provider[key] !== undefined || findings.isInDoubt(providerKey(key)),
  );
  if (!hasScope) {
    findings.error(
      ['tracker', 'provider'],
      'Linear needs a team, a project_slug or both. Add "provider: { team: ENG }".',
    );
  }
  const endpoint = provider.endpoint ?? LINEAR_ENDPOINT;
  return {
    kind: 'linear' as const,
    team: provider.team ?? null,
    projectSlug: provider.project_slug ?? null,
    assignee: provider.assignee ?? null,
    endpoint,
    ...linearSignIn(provider, endpoint, context),
  };
}

function linearSignIn(provider: WrittenTracker['provider'], audience: string, context: Context): LinearSignIn {
  const { findings, keeper } = context;
  const { api_key, client_id, client_secret } = provider;
  if ((client_id ?? client_secret) === undefined) {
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
  return { oauth: { clientId: client_id ?? '', clientSecret } };
}

function builtInColumns(written: WrittenTracker['columns'], findings: Findings): Columns {
  const columns: Columns = { ...BUILT_IN_COLUMNS };
  for (const [role, name] of namedRoles(written)) {
    const column = BUILT_IN_COLUMN_NAMES.find((candidate) => sameName(candidate, name));
    if (column !== undefined) columns[role] = column;
    else
      findings.error(
        columnKey(role),
        `The built-in board has no column "${name}". ${suggest(name, BUILT_IN_COLUMN_NAMES)}`,
      );
  }
  reportClashes(columns, written, findings);
  return columns;
}

function remoteColumns(written: WrittenTracker['columns'], findings: Findings): Columns {
  if (written.ready === undefined) {
    findings.missing(columnKey('ready'), 'Name the column that starts work: "columns: { ready: Todo }".');
  }
  for (const role of ['working', 'review', 'done'] as const) {
    if (written[role] !== undefined || findings.isInDoubt(columnKey(role))) continue;
    const example = `${role}: ${BUILT_IN_COLUMNS[role]}`;
    findings.advise(columnKey(role), `No card is moved to this column until it is named, as in "${example}".`);
  }
  reportClashes(written, written, findings);
  return { ready: '', ...Object.fromEntries(namedRoles(written)) };
}

function reportClashes(columns: Partial<Columns>, written: Partial<Columns>, findings: Findings): void {
  const named = namedRoles(columns);
  for (const [index, [role, name]] of named.entries()) {
    for (const [earlier, earlierName] of named.slice(0, index)) {
      const commanding = COMMANDING_ROLES.find((each) => each === earlier || each === role);
      if (commanding === undefined || !sameName(name, earlierName)) continue;
      findings.error(
        columnKey(written[role] === undefined ? earlier : role),
        `"${name}" is the column of both ${earlier} and ${role}. Give ${commanding} a column of its own.`,
      );
    }
  }
}

function namedRoles(columns: Partial<Columns>): [Role, string][] {
  return ROLES.flatMap((role) => (columns[role] === undefined ? [] : [[role, columns[role]]]));
}

function providerKey(key: string) {
  return ['tracker', 'provider', key];
}

function columnKey(role: Role) {
  return ['tracker', 'columns', role];
}
