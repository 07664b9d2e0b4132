import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { startRedis } from '../../support/redis.ts';
import { createRepository } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { until } from '../../support/until.ts';
import { startModel } from './model.ts';
import { resultOf, spawnDrover } from './process.ts';
import { builtInSite } from './sites.ts';

export const API_TOKEN = 'api-token-of-the-test';
export const MODEL_KEY = 'sk-model-key-of-the-test';

function merged(base, change) {
  const isMap = (value) => value?.constructor === Object;
  if (!isMap(base) || !isMap(change)) return change === undefined ? base : change;
  return Object.fromEntries(Object.keys({ ...base, ...change }).map((key) => [key, merged(base[key], change[key])]));
}

/**
 * Drover as its users meet it: the built program, on real Redis and git, with a scripted model.
 *
 * `script` is as for `startModel`, and `site` is one of sites.ts. `repo` and `settings` are merged into the
 * workflow's one repository and its front matter. Unless they say otherwise, the sandbox is `host`, and the first
 * `finish` delivers.
 */
export async function createWorld({
  script = [],
  site: openSite = builtInSite,
  repository = createRepository(),
  repo = {},
  settings = {},
  prompt = '',
  env = {},
  ...siteOptions
} = {}) {
  const dir = scratchDir();
  const { url: redisUrl, redis } = await startRedis();
  const model = await startModel(script);
  const site = await openSite({ repository, api, ...siteOptions });
  const file = join(dir, 'WORKFLOW.md');
  const fullEnv = { REDIS_URL: redisUrl, MODEL_KEY, API_TOKEN, ...site.env, ...env };
  const processes = [];

  let frontMatter = {
    tracker: site.settings.tracker,
    polling: { interval_ms: 300 },
    repos: [merged({ ...site.settings.repo, checks: ['true'] }, repo)],
    models: {
      default: { name: 'scripted', base_url: model.url, api_key: '$MODEL_KEY', price: { input: 1, output: 5 } },
    },
    agent: { self_check: false },
    sandbox: { kind: 'host' },
    server: { token: '$API_TOKEN' },
  };
  function configure(change) {
    frontMatter = merged(frontMatter, change);
    writeFileSync(file, `---\n${stringify(frontMatter)}---\n${prompt}`);
  }
  configure(settings);

  const origin = () => processes.findLast((each) => each.origin && each.isRunning()).origin;

  /** Calls a route under /api/v1, and throws unless it succeeds. */
  async function api(method, path, body) {
    const response = await fetch(`${origin()}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${API_TOKEN}` },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return response.json();
  }

  const task = (identifier) => api('GET', `/tasks/${identifier}`);
  const byDrover = async (identifier) =>
    (await site.card(identifier)).comments.filter((each) => each.byDrover).map(({ body }) => body);
  const isStatus = (body) => body.startsWith('**Drover: ');

  /** Waits until the task matches, and says where it is if it never does. */
  function taskOnce(identifier, matches) {
    return until(async () => {
      const now = await task(identifier);
      if (!matches(now)) throw new Error(`${identifier} never got there. It is ${JSON.stringify(now)}`);
      return now;
    });
  }

  return {
    ...site,
    dir,
    workflowFile: file,
    env: fullEnv,
    redis,
    repository,
    model,
    origin,
    api,
    task,
    taskOnce,
    /** Merges a change into the workflow file. */
    configure,

    /** Starts one more process, each with a disk of its own, and waits until it runs. */
    async start({ role = 'all', env: more = {}, nodeFlags } = {}) {
      const args = ['start', file, '--role', role, '--port', '0', '--data-dir', scratchDir()];
      const run = spawnDrover(args, { env: { ...fullEnv, ...more }, nodeFlags });
      processes.push(run);
      await until(() => run.stdout.includes('Drover is running') || !run.isRunning());
      if (!run.isRunning()) throw new Error(`Drover did not start: ${run.stderr}`);
      run.origin = /Drover is running\. (http:[^"]+)/.exec(run.stdout)?.[1];
      return run;
    },

    /** Starts another command on this workflow. It can be awaited, for its `status`, `stdout` and `stderr`. */
    command(...args) {
      const run = spawnDrover([...args, '--workflow', file], { env: fullEnv });
      return Object.assign(resultOf(run), { run });
    },

    /** Files an issue in the ready column, and returns its identifier. */
    ready: (fields = {}) => site.file({ title: 'Add a greeting', column: 'Ready', ...fields }),
    /** Waits for a phase, and for that many runs if `runs` is given. */
    reaches: (identifier, phase, runs) =>
      taskOnce(identifier, (now) => now.phase === phase && (runs === undefined || now.runs.length === runs)),
    inColumn: (identifier, column) => until(async () => (await site.card(identifier)).column === column),
    /** Drover's comments on the issue, other than status comments. */
    notices: async (identifier) => (await byDrover(identifier)).filter((body) => !isStatus(body)),
    statuses: async (identifier) => (await byDrover(identifier)).filter(isStatus),
    events: async (runId) => (await api('GET', `/runs/${runId}/events`)).events,
  };
}

/** A world with one process running in it. */
export async function startWorld(options) {
  const world = await createWorld(options);
  return Object.assign(world, { process: await world.start() });
}
