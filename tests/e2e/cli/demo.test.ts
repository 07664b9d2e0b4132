import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { demoScript } from '../../../services/onboarding/demo/script.ts';
import { hasDocker } from '../../support/docker.ts';
import { git } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { until } from '../../support/until.ts';
import { startModel } from '../support/model.ts';
import { drover, spawnDrover } from '../support/process.ts';

function changedFiles(output) {
  const [, repository, range] = /git -C (\S+) diff (\S+)/.exec(output);
  return git(repository, 'diff', '--name-only', range);
}

describe('drover demo', () => {
  it.skipIf(!hasDocker)(
    'uses the model of the environment in a container, and ends with a verified branch',
    async () => {
      const model = await startModel(demoScript);
      const env = { OPENAI_API_KEY: 'sk-key-of-the-test', OPENAI_BASE_URL: model.url, DROVER_MODEL: 'their-model' };
      const { status, stdout } = await drover(['demo', '--once', '--data-dir', scratchDir()], { env });
      expect(status).toBe(0);
      expect(stdout).toMatch(
        /Model: real.*Sandbox: Docker.*their-model: bash: npm test \(failed\).*\*\*Verified\.\*\*/s,
      );
      expect(stdout).toMatch(/On your own repository:\s+npm install --global \/.*drover init/s);
      expect(model.requests[0]).toMatchObject({ model: 'their-model', apiKey: env.OPENAI_API_KEY });
      expect(changedFiles(stdout)).toBe('src/slug.js');
    },
  );

  it('stays scripted with no Docker, plays a question and a review, and declines other cards', async () => {
    const model = await startModel([]);
    const dir = scratchDir();
    const env = {
      DOCKER_HOST: `unix://${join(dir, 'none.sock')}`,
      OPENAI_API_KEY: 'sk-key-of-the-test',
      OPENAI_BASE_URL: model.url,
    };
    const demo = spawnDrover(['demo', '--port', '0', '--data-dir', dir], { env });
    onTestFinished(() => demo.stop());
    const [, origin, token] = await until(() => /(http\S+)\/\?token=(\S+)/.exec(demo.stdout));
    expect(demo.stdout).toMatch(
      /Model: scripted.*Sandbox: host.*DRV-1 +done.*ask: \[Scripted model\].*answers:.*requests changes.*Then, in/s,
    );
    expect(changedFiles(demo.stdout.slice(demo.stdout.lastIndexOf('Pull request:')))).toBe(
      'src/pace.js\ntest/pace.test.js',
    );

    const headers = { authorization: `Bearer ${token}` };
    await fetch(`${origin}/api/v1/board/issues`, {
      method: 'POST',
      headers,
      body: '{"title": "Fly", "column": "Ready"}',
    });
    await until(async () =>
      /Scripted model.*have none for this/.test(
        await (await fetch(`${origin}/api/v1/board/issues/DRV-4`, { headers })).text(),
      ),
    );
    expect(model.requests).toEqual([]);
    expect(await demo.stop('SIGINT')).toBe(0);
  });
});
