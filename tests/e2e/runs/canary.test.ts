import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { createKey } from '../../adapters/git/keys.ts';
import { hasDocker } from '../../support/docker.ts';
import { hasPrograms } from '../../support/programs.ts';
import { createRepository, git } from '../../support/repository.ts';
import { serve, startHttpServer } from '../../workers/agents/tools/mcp-servers.ts';
import { docker } from '../../workers/sandbox/harness.ts';
import { containersOf } from '../crashes/containers.ts';
import { bash, call, finish, held, together, write } from '../support/model.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { createWorld } from '../support/world.ts';
import { newsFor, settles } from './support.ts';

const READERS = {
  string: 'getBuffer',
  hash: 'hvalsBuffer',
  list: 'lrangeBuffer',
  set: 'smembersBuffer',
  zset: 'zrangeBuffer',
};

async function allOfRedis(redis) {
  const values = [];
  for (const key of await redis.keys('*')) {
    const type = await redis.type(key);
    const range = type === 'list' || type === 'zset' ? [0, -1] : [];
    const found = type === 'stream' ? await redis.xrange(key, '-', '+') : await redis[READERS[type]]?.(key, ...range);
    values.push(
      key,
      ...[found ?? []].flat().map((value) => (value[0] === 0x1f && value[1] === 0x8b ? gunzipSync(value) : value)),
    );
  }
  return values.join('\n');
}

function environmentsOf(commit) {
  const format = '{{index .Config.Labels "drover.environment.details"}}';
  const detailsOf = (id) => spawnSync('docker', ['inspect', '--format', format, id], { encoding: 'utf8' }).stdout;
  const ids = docker('images', '--quiet', 'drover-environment').split('\n');
  return ids.filter((id) => Buffer.from(detailsOf(id), 'base64url').includes(commit));
}

/** Looks from outside, since what the agent prints is redacted: at every variable, and every file that is not the system's. */
function foundIn(dockerArgs, secrets) {
  const script =
    'cat >/dev/shm/wanted; grep -rahoFf /dev/shm/wanted /proc/[0-9]*/environ /proc/[0-9]*/cmdline /workspace /home /tmp /etc /root /opt/drover/*.mjs';
  return spawnSync('docker', [...dockerArgs, '-c', script], { input: secrets.join('\n'), encoding: 'utf8' }).stdout;
}

it.skipIf(!hasDocker || !hasPrograms('ssh-keygen'))(
  'canary: no secret shows anywhere, but a granted one in the sandbox',
  async () => {
    // These servers give back whatever key they are sent, as error pages and debugging routes do.
    const registry = new URL(
      await serve((request, response) => response.end(`You are ${request.headers.authorization}`)),
    ).origin;
    const mcp = await startHttpServer((_, headers) => `Sent as ${headers.authorization}`);
    const hook = await serve((_, response) => response.end());
    const signingKey = createKey().text;
    const fetchPackage = `curl -s --noproxy '' ${registry}/package || true`;
    const looking = held(together(write('leak.txt', 'none\n'), finish('Nothing to see.')));
    const world = await createWorld({
      site: linearAndGitHub,
      repository: createRepository({ 'only-this-test': randomUUID() }),
      env: {
        GRANTED: 'canary-that-is-granted',
        REGISTRY_TOKEN: 'canary-of-the-registry',
        MCP_KEY: 'canary-of-the-mcp-server',
        SIGNING_KEY: signingKey,
        HTTPS_PROXY: `http://drover:canary-of-the-proxy@${new URL(hook).host}`,
      },
      repo: { setup: `${fetchPackage} >~/setup.log; echo "$GRANTED"`, checks: ['env'] },
      settings: {
        sandbox: { kind: 'docker', registries: [{ url: registry, token: '$REGISTRY_TOKEN' }] },
        permissions: { secrets: ['GRANTED'] },
        mcp: { mail: { url: `${mcp.url}?key=canary-in-the-address`, headers: { Authorization: 'Bearer $MCP_KEY' } } },
        models: { spare: { name: 'spare', base_url: hook, api_key: 'canary-written-in-the-file' } },
        delivery: { signing_key: '$SIGNING_KEY' },
        notify: { url: `${hook}/canary-of-the-hook` },
      },
      script: [
        together(
          bash(`env; git config -l; ${fetchPackage}; sleep 600 >/dev/null 2>&1 &`),
          call('mcp__mail__send', { copies: 1 }),
        ),
        looking,
      ],
    });
    const { env, redis } = world;
    await redis.config('SET', 'requirepass', 'canary-of-redis');
    env.REDIS_URL += '?password=canary-of-redis';
    const withheld = [
      ...[
        'of-the-registry',
        'of-the-mcp-server',
        'of-the-proxy',
        'written-in-the-file',
        'of-the-hook',
        'of-redis',
        'in-the-address',
      ].map((name) => `canary-${name}`),
      ...[env.LINEAR_API_KEY, env.GITHUB_TOKEN, env.MODEL_KEY, env.API_TOKEN, signingKey.split('\n')[4]],
    ];
    const all = [...withheld, env.GRANTED];
    const drover = await world.start({ env: { DROVER_DEBUG: '1' } });
    const issue = await world.ready();
    await looking.reached;

    const [runId] = (await world.task(issue)).runs.map(({ id }) => id);
    const [container] = await containersOf([runId]);
    const inSandbox = foundIn(['exec', '--interactive', container.id, 'sh'], all);
    expect(new Set(inSandbox.trim().split('\n'))).toEqual(new Set([env.GRANTED]));
    const places = { container: docker('inspect', container.id) };
    const images = environmentsOf(world.repository.head('main'));
    expect(images).toHaveLength(1);
    places.image =
      foundIn(['run', '--rm', '--interactive', '--network=none', '--user=0', '--entrypoint=sh', images[0]], all) +
      docker('inspect', images[0]) +
      docker('history', '--no-trunc', images[0]);

    looking.release();
    const { branch } = await settles(world, issue, 'review');
    expect(newsFor(world)[1]).toMatch(/GRANTED=\[redacted\].*Sent as Bearer \[redacted\]/s);
    Object.assign(places, {
      model: JSON.stringify(world.model.requests.map(({ body }) => body)),
      log: drover.stdout + drover.stderr,
      trace: (await world.command('trace', issue)).stdout,
      audit: (await world.command('audit', '--json')).stdout,
      board: JSON.stringify(await world.card(issue)),
      pull: JSON.stringify(await world.pull(issue)),
      branch: git(world.repository.path, 'log', '--patch', '--format=raw', branch),
      redis: await allOfRedis(redis),
    });
    expect([places.trace, places.redis]).toEqual(Array(2).fill(expect.stringContaining('GRANTED=[redacted]')));
    for (const [place, text] of Object.entries(places))
      expect(
        all.filter((secret) => text.includes(secret)),
        place,
      ).toEqual([]);
  },
);
