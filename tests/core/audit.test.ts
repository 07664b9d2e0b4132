import { expect, test } from 'vitest';
import { audit } from '../../services/insight/audit/audit.ts';
import { workflowWith } from './support/fixtures.ts';

test("a monorepo's packages each keep the hosts of their latest setup, so taking turns widens nothing", async () => {
  const url = 'https://git.example/acme/platform.git';
  const { settings } = workflowWith({
    repos: ['api', 'web'].map((label) => ({ url, labels: [label], forge: { kind: 'local' } })),
  });
  const runs = [];
  const prepare = (label, host) =>
    runs.push({
      task: { issue: { identifier: 'A-1', labels: [label] }, task: { work: { repoUrl: url } } },
      entries: [{ type: 'prepared', at: runs.length, data: { hosts: [host] } }],
    });
  prepare('api', 'old.example');
  prepare('api', 'pypi.example');
  prepare('web', 'npm.example');
  const { authority } = await audit(settings, runs, null);
  const widened = async () => (await audit(settings, runs, { at: 0, authority })).report.widened;

  prepare('api', 'pypi.example');
  expect(await widened()).toEqual([]);
  prepare('api', 'old.example');
  expect(await widened()).toEqual(['Agents may now reach old.example, as setup does.']);
});
