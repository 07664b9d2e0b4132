import { createServer } from 'node:http';
import { expect, it } from 'vitest';
import { hasPrograms } from '../../support/programs.ts';
import { listen, upstreamProxy } from '../../workers/gateway/servers.ts';
import { bash, finish } from '../support/model.ts';
import { createWorld } from '../support/world.ts';
import { newsFor, settles } from './support.ts';

const TOKEN = 'registry-token-canary';

it.skipIf(!hasPrograms('curl'))(
  "works behind the operator's proxy, with a registry that setup, agent and checks all read",
  async () => {
    const proxy = await upstreamProxy();
    const { port } = await listen(
      createServer(({ headers }, response) =>
        response.writeHead(headers.authorization === `Bearer ${TOKEN}` ? 200 : 401).end('a package'),
      ),
    );
    const registry = `http://registry.test:${port}/npm`;
    const download = (name) => `curl -sS --fail ${registry}/${name}`;
    const world = await createWorld({
      repo: { setup: download('for-setup'), checks: [download('for-checks')] },
      settings: { permissions: { network: [] }, sandbox: { registries: [{ url: registry, token: '$NPM_TOKEN' }] } },
      env: proxy.env,
      script: [bash(`${download('for-agent')} | tee work.txt; env`), finish()],
    });
    const model = world.model.url.replace('127.0.0.1', 'model.test');
    world.configure({ models: { default: { base_url: model } } });

    await expect(world.start()).rejects.toThrow(/did not start.*NPM_TOKEN/s);
    await world.start({ env: { NPM_TOKEN: TOKEN } });
    expect(await settles(world, await world.ready(), 'review')).toMatchObject({ verification: 'passed' });
    expect(new Set(proxy.asked)).toEqual(
      new Set([
        `${model}/chat/completions`,
        ...['for-setup', 'for-agent', 'for-checks'].map((name) => `${registry}/${name}`),
      ]),
    );
    expect(newsFor(world)[1]).toMatch(/^a package.*HTTP_PROXY=http:\/\/127/s);
    expect(newsFor(world)[1]).not.toMatch(/canary|marker|redacted/);
  },
);
