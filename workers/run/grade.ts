/** Runs a case's hidden checks on a replay's work. It takes nothing from the agent's sandbox but the checkpoint. */

import { Refusal } from '../../core/errors.ts';
import type { Mirror } from '../../core/ports/git.ts';
import type { Outcome } from '../../core/run/outcome.ts';
import { GRADED_FILES, type Grading, plainFile } from '../../core/run/replay.ts';
import type { RunSpec } from '../../core/run/spec.ts';
import { cautionsAbout } from './deliver/cautions.ts';
import { verify } from './deliver/verify.ts';
import { despiteOutages } from './outages.ts';
import { fetchParts } from './prepare/parts.ts';
import { learnSetupHosts } from './prepare/prepare.ts';
import type { Source } from './prepare/source.ts';
import { failingAs, type Run } from './run.ts';

export async function grade(run: Run, source: Source, grading: Grading): Promise<Outcome> {
  const { checks, files, patch } = grading;
  const { spec } = run;
  const { mirror, baseSha } = source;
  const work = patch
    ? await failingAs('work_rejected', () => mirror.apply(baseSha, Buffer.from(patch, 'base64')))
    : await keptWork(run, source).catch((error) => (error instanceof Refusal ? error : Promise.reject(error)));
  if (work instanceof Refusal) return failForRefusal(run, baseSha, work);

  const { author } = spec.delivery;
  const commit = (tree: string) => mirror.commit({ tree, parents: [baseSha], message: 'Grade', author, at: 0 });
  if (!patch) await keepAccountOf(run, source, grading, await commit(work));
  const sha = await commit(await mirror.overlay(work, files.map(plainFile)));
  await learnSetupHosts(run, source);
  const { evidence } = await verify({ ...run, spec: { ...spec, repo: { ...spec.repo, checks } } }, source, sha);
  return { kind: 'verified', evidence };
}

/** The tree of the last checkpoint. Throws a `Refusal` for one that nobody could check out. */
async function keptWork(run: Run, source: Source): Promise<string> {
  const { mirror, baseSha } = source;
  const kept = await run.recorder.lease.checkpoint();
  if (!kept) return mirror.treeOf(baseSha);
  for (const pack of kept.packs) await mirror.absorb(pack);
  const tree = await mirror.treeOf(kept.state.snapshot);
  await takeNewLfsFiles(mirror, kept.state.snapshot);
  await despiteOutages(run, () => fetchParts(source, tree, { parent: baseSha, signal: run.signal }));
  return tree;
}

/** The body of a snapshot's message names the commit that holds their content, if there are any. */
async function takeNewLfsFiles(mirror: Mirror, snapshot: string): Promise<void> {
  for await (const [, commit] of mirror.read([{ id: snapshot }])) {
    const holder = /\n\n([0-9a-f]{40})\n$/.exec(commit.toString())?.[1];
    if (!holder || !(await mirror.has(holder))) return;
    for await (const [, content] of mirror.read(await mirror.files(holder))) await mirror.lfs.add(content);
  }
}

async function keepAccountOf({ spec, recorder, redact }: Run, source: Source, grading: Grading, work: string) {
  const keep = (name: string, text: string) => recorder.write({ file: { name, bytes: Buffer.from(redact(text)) } });
  await keep(GRADED_FILES.patch, (await source.mirror.patch(source.baseSha, work)).toString());
  await keep(GRADED_FILES.cautions, JSON.stringify(await cautionsFor(spec, source, grading, work)));
}

/** The hidden checks count among the checks. A change to what they run is harmless where a hidden file replaces it. */
async function cautionsFor(spec: RunSpec, source: Source, { checks, files }: Grading, work: string) {
  const repo = { ...spec.repo, checks: [...spec.repo.checks, ...checks] };
  const cautions = (await cautionsAbout({ ...spec, repo }, source, work))?.shown ?? [];
  return cautions.filter(({ kind, path }) => kind !== 'changed_checks' || !files.some((file) => file.path === path));
}

/** That is the agent's doing, so it is a failed check and not a failed run. */
async function failForRefusal({ recorder }: Run, sha: string, { message, output }: Refusal): Promise<Outcome> {
  const check = { command: 'git checkout', result: 'failed', ms: 0 } as const;
  await recorder.record({ type: 'check', data: { ...check, sha, output: [message, output].join('\n').trim() } });
  return { kind: 'verified', evidence: { sha, checks: [check] } };
}
