import { CASE_ID } from '../../../config/suite/case.ts';
import { Misconfiguration, Refusal } from '../../../core/errors.ts';
import { repoOfCase } from '../../../core/eval/case.ts';
import { entriesOf, type JournalEntry } from '../../../core/run/journal.ts';
import type { RepoSettings } from '../../../core/settings.ts';
import type { Work } from '../../../core/task/task.ts';
import { slugOf } from '../../../core/text/branch-name.ts';
import { shellWord } from '../../../support/terminal.ts';
import type { KnownTask, ViewParts } from '../../insight/views/parts.ts';
import type { Verdict } from '../../onboarding/doctor/examination.ts';
import { type Change, requireChecks, takeApart } from './change.ts';
import { newCase } from './new-case.ts';
import type { Recipe, SuiteParts } from './parts.ts';
import { fetchWork } from './past-work.ts';
import { SuiteFolder } from './suite-folder.ts';
import { instructionFromTask } from './task-instruction.ts';
import { namesFiles } from './test-files.ts';
import { DEFECTS, type Defect, defectOf } from './validation.ts';

/** All that is read from the store, so that it can be closed before the checks run. */
export interface PastTask extends KnownTask {
  work: Work & { pushed: NonNullable<Work['pushed']> };
  /** Of the runs on that work, where they are still kept. */
  entries: JournalEntry[];
  /** Those that chose the repository's entry in the workflow. */
  labels: string[] | undefined;
}

/** A `draft` lies in the suite's folder but is no part of the suite, until a person mends it. */
export type Addition =
  | { fate: 'added'; case: string; warnings: string[] }
  | { fate: 'present'; case: string }
  | ({ fate: 'draft'; case: string } & Defect)
  | ({ fate: 'dropped' } & Defect);

const REMEDIES: Partial<Record<Defect['reason'], string>> = {
  no_tests: 'Put a test of the work under hidden/, and a command that runs it in `checks`',
  passes_before: 'Put a test under hidden/ that only the solution passes',
  fails_after: 'Narrow `checks` to the tests of this work, or mend what they need',
  flaky: 'Narrow `checks` to the tests that are steady',
};

export async function readTask({ monitor, runs }: ViewParts, known: KnownTask): Promise<PastTask> {
  const { work } = known.task;
  if (!work?.pushed) {
    throw new Refusal(
      `${known.issue.identifier} has delivered no work to make a case of.`,
      'Add it once it has a branch or a pull request.',
    );
  }
  const past: PastTask = { ...known, work: { ...work, pushed: work.pushed }, entries: [], labels: undefined };
  for (const id of known.task.runs) {
    const spec = (await monitor.run(id))?.spec;
    if (spec?.branch !== work.branch) continue;
    past.labels = spec.repo.labels;
    past.entries.push(...((await runs.journal(id))?.entries ?? []));
  }
  return past;
}

/** Null if the checks were interrupted or could not be run, which `parts.exam` has then been told. */
export async function addTask(parts: SuiteParts, past: PastTask, recipe: Recipe & { name?: string }) {
  // What a stranger has written in the issue since is no part of the task.
  const issue = { ...past.issue, ...past.task.admitted };
  const { identifier, title } = issue;
  const id = recipe.name ?? [identifier.toLowerCase(), slugOf(parts.redact(title))].filter(Boolean).join('-');
  if (!CASE_ID.test(id) || id.startsWith('_')) {
    const fix = 'Give --name up to 100 letters, digits, - _ or dots, with a letter or a digit first.';
    throw new Misconfiguration(`"${id}" cannot be a case's id.`, fix);
  }
  const repo = repoOf(past, parts.repos);
  requireChecks(recipe, repo);
  const suite = new SuiteFolder(recipe.suite);

  async function add(signal: AbortSignal): Promise<Addition> {
    const mirror = parts.mirror(repo);
    const { base, head } = await fetchWork(mirror, past.work.pushed, past.work.pull, signal);
    const change = await takeApart(mirror, base, head, recipe);
    const twin = await suite.twinOf(change);
    if (twin && !twin.startsWith('_')) return { fate: 'present', case: twin };
    if (suite.has(id)) throw new Refusal(`${suite.pathOf(id)} holds another case.`, 'Choose another id with --name.');

    const origin = `From ${identifier}, whose work is ${head}.`;
    const instruction = instructionFromTask(issue, past.entries);
    const made = newCase(parts, recipe, { repo, change, origin, instruction });
    const result = await suite.withDraft(id, made, async ({ evalCase, keepAs }): Promise<Addition> => {
      const defect = objectionTo(change, recipe) ?? (await defectOf(parts, evalCase, recipe.repeat, signal));
      const isKept = await keepAs(defect ? `_${id}` : id);
      if (defect) return { fate: 'draft', case: `_${id}`, ...defect };
      const warnings = [...made.warnings, ...doubtsAbout(past)];
      return isKept ? { fate: 'added', case: id, warnings } : { fate: 'present', case: id };
    });
    return 'fate' in result ? result : { fate: 'dropped', ...result };
  }

  const additions: Addition[] = [];
  await parts.exam.check(identifier, { kind: 'long' }, async (signal) => {
    const addition = await add(signal);
    additions.push(addition);
    return verdictOn(addition, suite);
  });
  return additions.at(0) ?? null;
}

/** As the workflow has it now, since that is what the case will be run with. */
function repoOf({ work, labels }: PastTask, repos: readonly RepoSettings[]): RepoSettings {
  const own = repos.find((repo) => repo.url === work.repoUrl && repo.labels.join() === labels?.join());
  return own ?? repoOfCase({ setup: null, setupInputs: null }, work.repoUrl, repos);
}

/** A command that is given whole, such as a `grep`, needs no test file. */
function objectionTo({ hidden, tests, solution }: Change, { test }: Recipe): Defect | null {
  if (solution.length === 0) return { reason: 'only_tests' };
  const hasNothingToRun = test === undefined ? hidden.length === 0 : namesFiles(test) && tests.length === 0;
  return hasNothingToRun ? { reason: 'no_tests' } : null;
}

function doubtsAbout({ work, entries }: PastTask): string[] {
  const hasImages = entriesOf(entries, 'note').some(({ data }) => data.images);
  return [
    work.pull && work.pull.state !== 'merged' && 'The pull request is not merged, so its tests may not be right.',
    entries.length === 0 && "The task's runs are no longer kept, so the instruction lacks what people said in them.",
    hasImages && 'The agent was shown images, which a case cannot hold.',
  ].filter((doubt) => typeof doubt === 'string');
}

function verdictOn(addition: Addition, suite: SuiteFolder): Verdict {
  if (addition.fate === 'present') return { status: 'passed', message: `${addition.case} is in the suite already.` };
  if (addition.fate === 'added') {
    const message = [`Added ${suite.pathOf(addition.case)}.`, ...addition.warnings].join('\n');
    return { status: addition.warnings.length > 0 ? 'warning' : 'passed', message };
  }
  const message = `The work makes no case: ${DEFECTS[addition.reason]}.`;
  if (addition.fate === 'dropped') return { status: 'failed', message, output: addition.output };
  const draft = shellWord(suite.pathOf(addition.case));
  const remedy = REMEDIES[addition.reason] ?? 'Mend it';
  const fix = `A draft is in ${draft}, from the first try that failed. ${remedy}, try it with \`drover eval check ${draft}\`, and take the _ off its name.`;
  return { status: 'failed', message, output: addition.output, fix };
}
