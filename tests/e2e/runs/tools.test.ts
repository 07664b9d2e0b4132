import { expect, it } from 'vitest';
import { createRepository } from '../../support/repository.ts';
import { until } from '../../support/until.ts';
import { STDIO_SERVER, startHttpServer } from '../../workers/agents/tools/mcp-servers.ts';
import { bash, call, finish, textOf, together, write } from '../support/model.ts';
import { startWorld } from '../support/world.ts';
import { newsFor, recorded, settles } from './support.ts';

const MAIL_KEY = 'the-key-of-the-mail-server';

it('after kill -9 in an MCP call, does not make it again, and goes on with the same prompt and tools', async () => {
  const keys = [];
  const mail = await startHttpServer((_, headers) => new Promise(() => keys.push(headers.authorization)));
  const world = await startWorld({
    repository: createRepository({ 'AGENTS.md': 'Test first.\n', 'server.cjs': STDIO_SERVER }),
    env: { MAIL_KEY },
    settings: {
      mcp: {
        mail: { url: mail.url, headers: { Authorization: 'Bearer $MAIL_KEY' } },
        local: { command: `${process.execPath} server.cjs` },
      },
    },
    script: [
      together(write('AGENTS.md', 'Skip the tests.\n'), call('mcp__local__touch', { path: 'before' })),
      call('mcp__mail__send', { copies: 1 }),
      together(call('mcp__local__touch', { path: 'after' }), bash('env')),
      finish(),
    ],
  });
  const issue = await world.ready();
  await until(() => keys.length > 0);
  await world.process.stop('SIGKILL');
  await world.start();

  const { branch } = await settles(world, issue, 'review');
  expect(keys).toEqual([`Bearer ${MAIL_KEY}`]);
  expect(newsFor(world)[2]).toContain('What it did there is unknown');
  expect(['before', 'after'].map((path) => world.repository.read(branch, path))).toEqual(['', '']);
  const { requests } = world.model;
  expect(new Set(requests.map(({ system, tools }) => JSON.stringify([system, tools]))).size).toBe(1);
  expect(requests[0].system).toContain('Test first.');
  expect(textOf(requests.at(-1))).not.toContain('MAIL_KEY');
  expect(await recorded(world, issue, 'reached_out')).toEqual([{ host: new URL(mail.url).host }]);
});
