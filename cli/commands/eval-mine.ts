import { parseRemote } from '../../config/settings/git-url.ts';
import { Misconfiguration } from '../../core/errors.ts';
import { repoOfCase } from '../../core/eval/case.ts';
import { sameName } from '../../core/issue.ts';
import type { RepoSettings } from '../../core/settings.ts';
import { count, plural } from '../../core/text/format.ts';
import { table } from '../../core/text/table.ts';
import { type Mined, type MiningOptions, mine } from '../../services/evals/suites/mine.ts';
import { DEFECTS } from '../../services/evals/suites/validation.ts';
import { redactData } from '../../support/redact.ts';
import { printable } from '../../support/terminal.ts';
import type { Place } from '../wiring/stores.ts';
import { wireSuites } from '../wiring/suites.ts';

type Options = Place & Omit<MiningOptions, 'range'> & { repo?: string; json?: boolean };

const ENDINGS: Record<Mined['ending'], string> = {
  range: '',
  limit: 'That is as many as --limit asks for.',
  interrupted: 'Interrupted. The same command goes on from here.',
  stuck: 'Stopped early. Mend what is shown above, or give another range.',
};

export async function evalMine(range: string | undefined, options: Options): Promise<number> {
  const parts = await wireSuites(options);
  const repo = repoNamed(options.repo, parts.repos);
  const mined = redactData(await mine(parts, repo, { ...options, range: range ?? 'HEAD' }), parts.redact);
  const hasCases = mined.commits.some(({ fate }) => fate !== 'dropped');
  const ok = hasCases && (mined.ending === 'range' || mined.ending === 'limit');
  const failures = parts.exam.findings.filter(({ status }) => status === 'failed');
  console.log(options.json ? JSON.stringify({ ok, ...mined, failures }, null, 2) : summaryOf(mined, options.suite));
  return ok ? 0 : 1;
}

/** `given` is one of the workflow's repositories, by its label or its URL, or else any other. */
function repoNamed(given: string | undefined, repos: readonly RepoSettings[]): RepoSettings {
  if (given === undefined) {
    const repo = repos.length === 1 ? repos[0] : repos.find(({ labels }) => labels.length === 0);
    if (repo) return repo;
    const message = `The workflow has ${repos.length === 0 ? 'no repository' : 'several repositories'}.`;
    throw new Misconfiguration(message, 'Give --repo a URL, a path, or a label from `repos`.');
  }
  const labelled = repos.find(({ labels }) => labels.some((label) => sameName(label, given)));
  if (labelled) return labelled;
  const remote = parseRemote(given, process.cwd());
  if ('problem' in remote) throw new Misconfiguration('--repo names no repository.', remote.problem);
  if (remote.withLogin)
    throw new Misconfiguration('--repo holds a login.', 'Put that URL under `repos` in the workflow.');
  return repoOfCase({ setup: null, setupInputs: null }, remote.url, repos);
}

function summaryOf({ commits, ending }: Mined, suite: string): string {
  const [added, present] = ['added', 'present'].map((fate) => commits.filter((each) => each.fate === fate).length);
  const drops = Object.entries(DEFECTS).flatMap(([reason, words]) => {
    const dropped = commits.filter((each) => each.fate === 'dropped' && each.reason === reason);
    return dropped.length > 0 ? [[count(dropped.length), `dropped: ${words}`]] : [];
  });
  const lines = [
    `Added ${plural(added ?? 0, 'case')} to ${printable(suite)}, from ${plural(commits.length, 'commit')}.`,
    table([...(present ? [[count(present), 'in the suite already']] : []), ...drops]),
    ENDINGS[ending],
    added ? "Read each CASE.md: a commit's message may say too little for a fair task, or give the answer away." : '',
  ];
  return `\n${lines.filter(Boolean).join('\n')}`;
}
