import { z } from 'zod';
import { AGENT_KINDS } from '../core/settings.ts';
import { type Environment, VARIABLE_NAME, variableIn } from './environment.ts';
import {
  block,
  choice,
  endpoint,
  expanding,
  flag,
  integer,
  isHttpUrl,
  list,
  mapOf,
  number,
  numberedList,
  secret,
  text,
  withoutBraces,
} from './fields.ts';
import { networkEntry } from './network-entry.ts';

/** The front matter as written, with defaults filled in and every variable read but those that are secrets. */
export type Written = z.output<ReturnType<typeof frontMatterSchema>>;

// Node fires a longer timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const LONGEST_TIMER_MINUTES = Math.floor(LONGEST_TIMER_MS / 60_000);

const milliseconds = integer(1, LONGEST_TIMER_MS);
export const minutes = number(
  `minutes, above 0 and up to ${LONGEST_TIMER_MINUTES}`,
  (n) => n > 0 && n <= LONGEST_TIMER_MINUTES,
);
const days = number('a number of days above 0', (n) => n > 0 && n <= 100_000);
const dollars = number('a plain number of US dollars above 0, such as 2.50', (n) => n > 0);
const rate = number('a plain number of US dollars per million tokens, such as 1.25', (n) => n >= 0);
const cpus = number('a number of CPUs, such as 2 or 0.5', (n) => n >= 0.01);

const bytes = text
  .transform((size) => {
    const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?(?:([kmgt])i?)?b?$/.exec(size.toLowerCase()) ?? [];
    return Math.round(Number(amount) * 1024 ** ['', 'k', 'm', 'g', 't'].indexOf(unit));
  })
  .refine((size) => size >= 6 * 1024 ** 2, 'Expected a size with its unit, such as 512m or 4g, of at least 6m.');

/** One script, so that a `cd` carries over. Joining with `&&` would turn the shell's `-e` off inside each command. */
export const script = list(text).transform((commands) => commands.join('\n(exit $?) || exit\n') || undefined);

const branchName = text.regex(/^(?!-)[^\s~^:?*[\\]+$/, 'Expected the name of a branch, which cannot start with "-".');
const repoName = text.regex(/^[\w.-]+\/[\w.-]+$/, 'Expected owner/name.');
const login = text.regex(/^[\w.-]+$/, 'Expected the login of a user or an organisation.');
const appId = text.regex(/^(\d+|Iv[\w.]+)$/, "Expected the app's number or its client id, and not its name.");
const person = text.regex(/^[^,]+$/, 'Expected one login or email. Write several as a list: [ana, ben].');
const hookUrl = secret.refine((url) => variableIn(url) !== undefined || isHttpUrl(url), 'Expected a URL or $NAME.');

const mcpUrl = text.refine(isHttpUrl, 'Expected a URL that starts with https:// or http://.');

const origin = endpoint.refine((url) => /^\w+:\/\/[^/]+$/.test(url), 'Expected an address with no path.');

const variableName = text
  .transform((name) => variableIn(name) ?? name)
  .refine((name) => VARIABLE_NAME.test(name), "Expected a variable's name, such as NPM_TOKEN, and not its value.");

const author = text.transform((written, context) => {
  const [, name, email] = /^([^<>\n]+?)\s*<([^<>\s]+@[^<>\s]+)>$/.exec(written) ?? [];
  if (name !== undefined && email !== undefined) return { name, email };
  context.addIssue('Expected a name and an address: Drover <drover@example.com>.');
  return z.NEVER;
});

export function checkList(timeout: z.ZodType<number>) {
  return numberedList(block({ run: text.optional(), timeout_minutes: timeout.default(30) }, 'run')).default([]);
}

/**
 * Every key is optional here, so that a bad value can be set aside and the rest still checked; `settings/` says
 * which are required. Only fields made with `open` read variables: secrets and shell commands do not.
 */
export function frontMatterSchema(env: Environment) {
  const open = expanding(env);
  // A name is compared with the board's, where an accented letter is one character.
  const name = open(text.normalize()).optional();
  const names = list(open(text.normalize()));

  const hosted = {
    repo: open(repoName).optional(),
    api_url: open(endpoint).optional(),
    token: secret.optional(),
    app_id: open(appId).optional(),
    private_key: secret.optional(),
    installation_id: open(integer(1)).optional(),
    webhook_secret: secret.optional(),
  };

  const tracker = block({
    kind: open(choice(['local', 'linear', 'github', 'github_project', 'gitea'])).default('local'),
    provider: block({
      team: name,
      project_slug: name,
      assignee: name,
      api_key: secret.optional(),
      client_id: open(text).optional(),
      client_secret: secret.optional(),
      agent_sessions: open(flag).optional(),
      endpoint: open(endpoint).optional(),
      owner: open(login).optional(),
      number: open(integer(1)).optional(),
      ...hosted,
    }).prefault({}),
    columns: block({
      ready: name,
      working: name,
      needs_input: name,
      review: name,
      merging: name,
      done: name,
      canceled: name,
    }).prefault({}),
    required_labels: names.default([]),
  });

  const forge = block({ kind: open(choice(['github', 'gitea', 'local'])).optional(), ...hosted }, 'kind');

  const repo = block(
    {
      url: open(text).optional(),
      labels: names.default([]),
      forge: forge.prefault({}),
      base: open(branchName).optional(),
      setup: script.optional(),
      setup_inputs: list(open(text)).optional(),
      checks: checkList(open(minutes)),
    },
    'url',
  );

  const model = block(
    {
      name,
      base_url: open(endpoint).optional(),
      api_key: secret.optional(),
      api: open(choice(['responses', 'chat', 'messages'])).optional(),
      context_window: open(integer(1)).optional(),
      price: block({
        input: open(rate).optional(),
        cached: open(rate).optional(),
        output: open(rate).optional(),
      }).prefault({}),
      timeout_ms: open(milliseconds).optional(),
      max_concurrent_calls: open(integer(1)).optional(),
      fallback: open(text).optional(),
      escalation: open(text).optional(),
    },
    'name',
  );

  const agent = {
    kind: open(choice(AGENT_KINDS)).optional(),
    command: text.optional(),
    model: open(text).optional(),
  };

  const service = block(
    { image: name, env: mapOf(withoutBraces), command: list(withoutBraces).optional(), health: text.optional() },
    'image',
  );
  const registry = block({ url: open(endpoint).optional(), token: secret.optional(), username: name });
  const mcpServer = block({ command: text.optional(), url: open(mcpUrl).optional(), headers: mapOf(secret) });
  const verdicts = mapOf(open(choice(['allow', 'ask', 'deny'])));

  return block({
    tracker: tracker.prefault({}),
    polling: block({ interval_ms: open(milliseconds).default(5000) }).prefault({}),
    repos: numberedList(repo).default([]),
    agent: block({
      ...agent,
      max_concurrent_agents: open(integer(1)).default(4),
      plan_approval: open(flag).default(false),
      self_check: open(flag).default(true),
    }).prefault({}),
    agents: mapOf(block(agent, 'kind')),
    models: mapOf(model),
    budget: block({
      issue_usd: open(dollars).default(10),
      day_usd: open(dollars).default(100),
      issue_tokens: open(integer(1)).default(20_000_000),
      day_tokens: open(integer(1)).default(200_000_000),
      run_steps: open(integer(1)).default(400),
      run_minutes: open(minutes).default(60),
      rounds: open(integer(0)).default(5),
    }).prefault({}),
    retention: block({ days: open(days).default(30) }).prefault({}),
    proposals: block({ per_week: open(integer(0)).default(3) }).prefault({}),
    sandbox: block({
      kind: open(choice(['docker', 'host'])).default('docker'),
      image: name,
      cpus: open(cpus).default(2),
      memory: open(bytes).prefault('4g'),
      env: mapOf(withoutBraces),
      services: mapOf(service),
      registries: numberedList(registry).default([]),
    }).prefault({}),
    permissions: block({
      network: list(open(networkEntry)).default(['setup']),
      secrets: list(variableName).default([]),
      tools: verdicts,
      commands: verdicts,
      paths: verdicts,
      push: open(choice(['allow', 'ask'])).default('allow'),
      people: list(open(person)).default([]),
    }).prefault({}),
    delivery: block({
      branch: open(text).default('drover/{{ issue.identifier | downcase }}-{{ slug }}'),
      title: open(text).default('{{ title }}'),
      author: open(author).prefault('Drover <drover@users.noreply.invalid>'),
      sign_off: open(flag).default(false),
      signing_key: secret.optional(),
      repairs: open(integer(0)).default(3),
    }).prefault({}),
    notify: block({ url: hookUrl.optional() }).prefault({}),
    mcp: mapOf(mcpServer),
    hooks: block({
      after_create: script.optional(),
      before_run: script.optional(),
      after_run: script.optional(),
      before_remove: script.optional(),
      timeout_ms: open(milliseconds).default(60_000),
    }).prefault({}),
    redis: block({ url: secret.optional(), prefix: open(text).default('drover') }).prefault({}),
    server: block({
      host: open(text).default('127.0.0.1'),
      port: open(integer(0, 65_535)).default(4646),
      webhook_port: open(integer(0, 65_535)).optional(),
      url: open(origin).optional(),
      token: secret.optional(),
    }).prefault({}),
  });
}
