import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import { packageFile } from '../../../support/package-files.ts';
import { SCRIPTED_MODEL } from './script.ts';

export interface StageOptions {
  dir: string;
  sandbox: 'docker' | 'host';
  /** Null leaves the model to the environment. */
  scriptedModelUrl: string | null;
}

/** Makes the sample repository and a workflow for it in an empty folder. */
export async function setStage({ dir, sandbox, scriptedModelUrl }: StageOptions) {
  const repository = join(dir, 'trail-notes.git');
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args: string[]) =>
    promisify(execFile)('git', args, { cwd: packageFile('services/onboarding/demo/sample'), env });
  const inSample = [
    '--git-dir',
    repository,
    '--work-tree',
    '.',
    '-c',
    'user.name=Drover demo',
    '-c',
    'user.email=demo@example.com',
  ];
  await git('init', '--bare', '--initial-branch=main', repository);
  await git(...inSample, 'add', '--all');
  await git(...inSample, 'commit', '--message', 'Add slugs for journal entries');

  const settings = {
    repos: [{ url: repository, checks: ['npm test'] }],
    sandbox: { kind: sandbox },
    budget: { issue_usd: 1 },
    redis: { prefix: `drover-demo-${randomUUID().slice(0, 8)}` },
    ...(scriptedModelUrl && { models: { default: { name: SCRIPTED_MODEL, base_url: scriptedModelUrl } } }),
  };
  const workflow = join(dir, 'WORKFLOW.md');
  await writeFile(workflow, `---\n${stringify(settings)}---\n`);
  return { repository, workflow };
}
