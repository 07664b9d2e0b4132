import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { packageFile } from '../../support/package-files.ts';
import { hasDocker } from '../support/docker.ts';
import { createRepository, writeFiles } from '../support/repository.ts';
import { scratchDir } from '../support/scratch.ts';
import { COMPOSE, createDeployment } from './deployment.ts';

const TOKEN = 'the-api-token';
const BOARD_KEY = 'the-board-key';

const workflow = (branch) => `---
repos:
  - url: git://git/app.git
    checks: [test -s greeting.txt]
models:
  default: { name: scripted, base_url: 'http://model:8080/v1', api_key: $MODEL_KEY, price: { input: 1, output: 5 } }
agent: { self_check: false }
delivery: { branch: '${branch}/{{ issue.identifier }}' }
server: { token: $API_TOKEN }
---
`;

/** The block of commands in docs/operations.md that opens with this comment. */
function documented(comment) {
  const blocks = readFileSync(packageFile('docs/operations.md'), 'utf8').split(/```\w*\n/);
  return blocks.find((block) => block.startsWith(`# ${comment}`));
}

const eventually = (check) => vi.waitFor(check, { timeout: 300_000, interval: 1_000 });

describe.skipIf(!hasDocker || !COMPOSE)('docker-compose.yml', () => {
  it('takes an issue to review with two workers, and is backed up and restored as the docs say', async () => {
    const dir = scratchDir();
    const repository = createRepository();
    writeFiles(dir, {
      'workflow/WORKFLOW.md': workflow('before-the-edit'),
      'shared.env': 'MODEL_KEY=the-model-key\n',
      'control.env': `API_TOKEN=${TOKEN}\nLINEAR_API_KEY=${BOARD_KEY}\n`,
    });
    const { shell, containers, api, port } = await createDeployment(dir, repository);
    const inspect = () => containers('redis control worker');
    const health = async () => (await inspect()).map(({ State }) => State.Health.Status);
    const titles = async () => (await api('/board/issues', TOKEN)).issues.map(({ title }) => title);

    await shell('docker compose up --build --wait --scale worker=2');
    expect(await health()).toEqual(Array(4).fill('healthy'));

    const all = await inspect();
    const servicesWith = (text) =>
      all
        .filter((container) => JSON.stringify(container).includes(text))
        .map(({ Config }) => Config.Labels['com.docker.compose.service']);
    expect(servicesWith('docker.sock')).toEqual(['worker', 'worker']);
    expect([servicesWith(BOARD_KEY), servicesWith(TOKEN)]).toEqual([['control'], ['control']]);
    const published = all.flatMap(({ HostConfig }) => Object.values(HostConfig.PortBindings ?? {}).flat());
    expect(published).toEqual([{ HostIp: '127.0.0.1', HostPort: String(port) }]);
    const redisSays = (command) => shell(`docker compose exec -T redis ${command}`);
    expect(await redisSays('redis-cli config get appendfsync')).toBe('appendfsync\nalways');
    expect(await redisSays('env -u REDISCLI_AUTH redis-cli ping')).toContain('NOAUTH');
    expect(await shell('docker compose logs control worker')).not.toMatch(/"level":[4-6]0/);

    writeFiles(dir, { 'workflow/draft': workflow('after-the-edit') });
    renameSync(join(dir, 'workflow/draft'), join(dir, 'workflow/WORKFLOW.md'));
    await eventually(async () => expect((await shell('docker compose logs')).match(/Reloaded/g)).toHaveLength(3));

    const { identifier } = await api('/board/issues', TOKEN, { title: 'Add a greeting', column: 'Ready' });
    const task = () => api(`/tasks/${identifier}`, TOKEN);
    await eventually(async () => expect((await task()).phase).toMatch(/review|waiting/));
    expect(await task()).toMatchObject({ phase: 'review', verification: 'passed' });
    expect(repository.read(`after-the-edit/${identifier}`, 'greeting.txt')).toBe('Hello from 1000 in /workspace');

    await shell(documented('Back up'));
    await api('/board/issues', TOKEN, { title: 'Filed after the backup' });
    await shell('docker compose kill redis');
    await eventually(async () => expect(await health()).toEqual(Array(4).fill('unhealthy')));
    await shell('docker compose up --detach --no-deps --force-recreate redis');
    await eventually(async () => expect(await health()).toEqual(Array(4).fill('healthy')));
    expect(await titles()).toHaveLength(2);

    await shell('docker compose stop control worker');
    expect((await containers('control worker')).map(({ State }) => State.ExitCode)).toEqual([0, 0, 0]);
    await shell(documented('Restore'));
    expect(await titles()).toEqual(['Add a greeting']);
    expect(await task()).toMatchObject({ phase: 'review', runs: [expect.anything()] });
  }, 1_200_000);
});
