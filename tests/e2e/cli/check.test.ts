import { describe, expect, it } from 'vitest';
import { packageFile } from '../../../support/package-files.ts';
import { writeFiles } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { drover } from '../support/process.ts';

const BROKEN = `---
budget:
  issue_ussd: 5
sandbox: { kind: podman }
---
Fix {{ issue.titel }}
`;

function folderWith(workflow) {
  const cwd = scratchDir();
  writeFiles(cwd, { 'WORKFLOW.md': workflow });
  return { cwd };
}

describe('drover check', () => {
  it('passes a workflow for Linear and GitHub with no secret set', async () => {
    const { status, stdout, stderr } = await drover(['check', packageFile('config/examples/linear-github.md')]);
    expect(status).toBe(0);
    expect(stdout).toMatch(/is valid, with \d+ warnings/);
    expect(stderr).toContain('LINEAR_API_KEY');
  });

  it('lists every error with its line, and exits 2', async () => {
    const { status, stdout, stderr } = await drover(['check'], folderWith(BROKEN));
    expect(status).toBe(2);
    expect(stdout).toContain('WORKFLOW.md has 3 errors');
    expect(stderr).toMatch(
      /WORKFLOW\.md:3: error: budget\.issue_ussd.*issue_usd.*:4: error: sandbox\.kind.*docker, host.*:6: error.*titel.*title/s,
    );
  });

  it('prints only JSON when asked to', async () => {
    const { status, stdout } = await drover(['check', '--json', '--workflow', 'WORKFLOW.md'], folderWith(BROKEN));
    expect(status).toBe(2);
    const { ok, diagnostics } = JSON.parse(stdout);
    expect(ok).toBe(false);
    expect(diagnostics).toContainEqual(
      expect.objectContaining({ severity: 'error', line: 3, key: 'budget.issue_ussd' }),
    );
  });
});

describe('bad usage', () => {
  it.each([
    [['strat'], /unknown command.*start/s],
    [['start', '--role', 'boss'], /all, control, worker/],
    [['start', '--port', 'eighty'], /0 to 65535/],
    [['start', 'missing.md'], /missing\.md/],
  ])('exits 2 for %j', async (args, message) => {
    expect(await drover(args)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  });
});
