import { Refusal } from '../../../core/errors.ts';
import type { RepositoryFacts } from '../../../core/ports/agent.ts';
import type { Mirror } from '../../../core/ports/git.ts';
import { entriesOf } from '../../../core/run/journal.ts';
import { plainFile, type Replay } from '../../../core/run/replay.ts';
import type { RunSpec } from '../../../core/run/spec.ts';
import { despiteOutages } from '../outages.ts';
import { failingAs, type Run } from '../run.ts';
import { fetchParts } from './parts.ts';

const SUBJECTS_SHOWN = 15;
const TEMPLATE_FOLDERS = ['.github', '.gitea', '', 'docs'];

/** The repository as this run sees it. */
export interface Source {
  mirror: Mirror;
  base: string;
  baseSha: string;
  /** The head of the task's branch on the remote, if it is there. */
  branchSha: string | null;
  /** The base is a commit from the past, and no sandbox may get anything that came after it. */
  isPast?: true;
}

/** The base is pinned when a run is first prepared. The branch is always read anew, since people push to it. */
export function fetchSource(run: Run): Promise<Source> {
  const { spec, recorder } = run;
  const { replay } = spec;
  if (replay) return failingAs('clone_failed', () => despiteOutages(run, () => fetchPast(run, replay)));
  const pinned = entriesOf(recorder.runEntries, 'prepared').at(-1)?.data;
  const mirror = run.mirror(spec.repo);
  mirror.keepUntil(run.signal);
  const fetch = async (): Promise<Source> => {
    const named = pinned?.base ?? spec.repo.base;
    const { name: base, heads } =
      named === null
        ? await mirror.fetchWithDefault(spec.branch, run.signal)
        : { name: named, heads: await mirror.fetch([named, spec.branch], run.signal) };
    const [baseHead, branchSha = null] = heads;
    if (!baseHead) {
      throw new Refusal(`${spec.repo.url} has no branch "${base}".`, 'Correct `base` under `repos` in the workflow.');
    }
    if (!branchSha && spec.publishedSha) throw branchIsGone(spec);
    const baseSha = pinned && (await mirror.has(pinned.baseSha)) ? pinned.baseSha : baseHead;
    const source = { mirror, base, baseSha, branchSha };
    for (const commit of new Set([baseSha, branchSha ?? baseSha]))
      await fetchParts(source, commit, { signal: run.signal });
    return source;
  };
  return failingAs('clone_failed', () => despiteOutages(run, fetch));
}

/** No branch of the remote counts, not even one with the run's name. */
async function fetchPast(run: Run, { start }: Replay): Promise<Source> {
  const { spec, signal } = run;
  const { url, commit } =
    'files' in start ? await run.standalone(start.files.map(plainFile)) : { url: spec.repo.url, ...start };
  const mirror = run.mirror({ ...spec.repo, url });
  mirror.keepUntil(signal);
  if (!(await mirror.has(commit))) await mirror.fetchAll(commit, signal);
  const source: Source = { mirror, base: spec.repo.base ?? 'main', baseSha: commit, branchSha: null, isPast: true };
  await fetchParts(source, commit, { signal });
  return source;
}

function branchIsGone({ branch }: RunSpec): Refusal {
  return new Refusal(
    `The branch ${branch} was deleted, and Drover does not bring it back. Any late work is kept.`,
    'Restore the branch, or close its pull request.',
  );
}

export async function repositoryFacts({ mirror, base, baseSha }: Source): Promise<RepositoryFacts> {
  const [subjects, ...folders] = await Promise.all([
    mirror.subjects(baseSha, SUBJECTS_SHOWN),
    ...TEMPLATE_FOLDERS.map((folder) => mirror.listFiles(baseSha, folder)),
  ]);
  const template = folders.flat().find((path) => /(^|\/)pull_request_template(\.md|\.txt)?$/i.test(path));
  return { base, subjects, pullRequestTemplate: template ? await mirror.readFile(baseSha, template) : null };
}
