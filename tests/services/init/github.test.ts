import { join } from 'node:path';
import { expect, it } from 'vitest';
import { unattended } from '../../../cli/print/dialogues.ts';
import { wireInit } from '../../../cli/wiring/init.ts';
import { loadWorkflow } from '../../../config/load.ts';
import { initialise } from '../../../services/onboarding/init/init.ts';
import { checkoutWith, NPM_PROJECT } from './support.ts';

async function init(remote, given) {
  const workflow = join(checkoutWith(NPM_PROJECT, { remote }), 'WORKFLOW.md');
  const parts = await wireInit({}, { ...unattended, show() {}, tell() {}, warn() {} });
  const steps = await initialise({ workflow, tracker: 'github', ...given }, parts);
  const { settings } = (await loadWorkflow(workflow, { env: {}, offline: true })).loaded.workflow;
  return { ...settings, steps: steps.join('\n') };
}

it("makes a board of the repository's issues, and asks for one token", async () => {
  const { tracker, steps } = await init('git@github.com:acme/app.git');
  expect(tracker).toMatchObject({
    kind: 'github',
    repo: 'acme/app',
    columns: { ready: 'drover:ready', done: 'closed' },
  });
  expect(steps.match(/GITHUB_TOKEN/g)).toHaveLength(1);
  expect(steps).toContain('Give an issue the label "drover:ready".');
});

it('takes another host for an Enterprise Server only when told its API', async () => {
  const [remote, endpoint] = ['https://git.example.com/acme/app', 'https://git.example.com/api/v3'];
  await expect(init(remote)).rejects.toThrow('needs a repository on GitHub');
  const { tracker, repos } = await init(remote, { endpoint });
  for (const service of [tracker, repos[0].forge]) expect(service).toMatchObject({ kind: 'github', apiUrl: endpoint });
});
