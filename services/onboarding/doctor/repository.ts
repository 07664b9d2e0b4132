import { randomBytes } from 'node:crypto';
import type { DryRun } from '../../../core/ports/dry-run.ts';
import type { RepoSettings } from '../../../core/settings.ts';
import { duration, shortSha } from '../../../core/text/format.ts';
import { examineForge } from './accounts.ts';
import { offering } from './agent-needs.ts';
import { type Examination, type Finding, skipped, type Verdict, warning } from './examination.ts';
import type { DoctorParts } from './parts.ts';
import type { Unset } from './variables.ts';

/** A repository as far as it could be reached. `head` may be called once `needs` have gone well. */
export interface Reached {
  repo: RepoSettings;
  needs: Finding[];
  head(): { base: string; baseSha: string };
}

export function scratchBranch(): string {
  return `drover-doctor-${randomBytes(4).toString('hex')}`;
}

export async function examineRepository(
  exam: Examination,
  parts: DoctorParts,
  repo: RepoSettings,
  { unset, engine }: { unset: Unset; engine: Finding[] },
): Promise<Reached> {
  const dryRun = parts.dryRun(repo);
  const forge = repo.forge.kind === 'local' ? [] : [await examineForge(exam, parts, repo, unset)];
  const login = /^https?:/.test(repo.url) ? unset(repo.login ?? repo.forge) : [];
  const [fetched, head] = await exam.obtain('Fetch', { needs: login, kind: 'long' }, async (signal) => {
    const source = await dryRun.fetch(signal);
    return [source, `The base is ${source.base}, at ${shortSha(source.baseSha)}.`];
  });
  const push = await exam.check('Push', { needs: [fetched] }, async (signal) => {
    await parts.mirror(repo).rehearsePush(scratchBranch(), head().baseSha, signal);
    return 'A dry run was accepted.';
  });
  const needs = [fetched, ...engine, ...unset(parts.settings.sandbox)];
  await examineBase(exam, parts, repo, dryRun, needs);
  return { repo, needs: [...forge, push], head };
}

async function examineBase(
  exam: Examination,
  parts: DoctorParts,
  repo: RepoSettings,
  dryRun: DryRun,
  needs: Finding[],
) {
  const { sandbox: settings, mcp } = parts.settings;
  const sandbox = await exam.check('Sandbox', { needs, kind: 'long' }, async (signal) => {
    await dryRun.openSandbox(signal);
    const services = settings.services.map(({ name }) => name).join(', ');
    return services ? `It starts, with its services: ${services}.` : 'It starts.';
  });
  const [setup, servers] = await exam.obtain('Setup', { needs: [sandbox], kind: 'long' }, async (signal) => {
    const { hosts, servers } = await dryRun.setUp(signal);
    const reached = hosts.length > 0 ? ` It reached ${hosts.join(', ')}.` : '';
    return [
      servers,
      `${repo.setup === null ? 'The clone is ready. There is no `setup`.' : 'It works on the base.'}${reached}`,
    ];
  });
  for (const [name, server] of Object.entries(mcp)) {
    if ('url' in server) continue;
    await exam.check(`MCP ${name}`, { needs: [setup] }, async () => {
      const tools = servers().get(name);
      if (typeof tools !== 'number') throw tools;
      return offering(tools);
    });
  }
  await examineChecks(exam, repo, dryRun, setup);
  const refused = dryRun.refusedHosts().join(', ');
  const fix = 'If they are needed, add them to `permissions.network`.';
  if (refused) exam.note('Network', warning(`The sandbox was refused these hosts: ${refused}.`, fix));
}

async function examineChecks(exam: Examination, repo: RepoSettings, dryRun: DryRun, setup: Finding): Promise<void> {
  if (repo.checks.length === 0) {
    const message = 'There are none, so no pull request will be verified.';
    exam.note('Checks', warning(message, 'List the commands that must pass, such as the tests, under `checks`.'));
    return;
  }
  const more: Verdict[] = [];
  await exam.check('Checks', { needs: [setup], kind: 'long' }, async (signal) => {
    const records = await dryRun.verify(signal);
    const [first, ...others] = records.map(judgeCheck);
    if (!first) throw new Error('The checks left no record.');
    more.push(...others);
    for (const { run } of repo.checks) {
      if (!records.some(({ command }) => command === run)) more.push(skipped(`\`${run}\` was not run.`));
    }
    return first;
  });
  for (const verdict of more) exam.note('Checks', verdict);
}

function judgeCheck({ command, result, ms, output }: Awaited<ReturnType<DryRun['verify']>>[number]): Verdict {
  if (result === 'passed') return { status: 'passed', message: `\`${command}\` passed in ${duration(ms)}.` };
  if (result === 'flaky') {
    const fix = 'Make it steady, or agents will be sent after failures that they did not cause.';
    return { ...warning(`\`${command}\` failed, and then passed on a second try.`, fix), output };
  }
  const fix = 'Mend it on the base branch, or correct `checks`, `setup` or `sandbox.image`.';
  return { status: 'failed', message: `\`${command}\` fails on the base branch.`, fix, output };
}
