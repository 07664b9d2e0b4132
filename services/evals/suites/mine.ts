import { messageOf, Refusal } from '../../../core/errors.ts';
import type { Mirror, PastCommit } from '../../../core/ports/git.ts';
import type { RepoSettings } from '../../../core/settings.ts';
import { slugOf } from '../../../core/text/branch-name.ts';
import { shortSha } from '../../../core/text/format.ts';
import { shortLine } from '../../../core/text/table.ts';
import type { Verdict } from '../../onboarding/doctor/examination.ts';
import { type Change, linesOf, requireChecks, takeApart } from './change.ts';
import { instructionFromCommit } from './commit-instruction.ts';
import { newCase } from './new-case.ts';
import type { Recipe, SuiteParts } from './parts.ts';
import { fetchRange } from './range.ts';
import { SuiteFolder } from './suite-folder.ts';
import { DEFECTS, type Defect, defectOf } from './validation.ts';

export interface MiningOptions extends Recipe {
  range: string;
  /** Cases that the suite has already count too, so the same command goes on where it stopped. */
  limit: number;
  /** The most lines that a solution may add and remove. */
  maxLines: number;
}

type Fate =
  | { fate: 'added'; case: string; warnings: string[] }
  | { fate: 'present'; case: string }
  | ({ fate: 'dropped' } & Defect);

export type MinedCommit = { commit: string; subject: string } & Fate;

export interface Mined {
  /** Newest first. */
  commits: MinedCommit[];
  ending: 'range' | 'limit' | 'interrupted' | 'stuck';
}

/** When this many in a row cannot be tried, the sandbox is out, or setup no longer suits a history that old. */
const PATIENCE = 3;
const SUBJECT_LENGTH = 60;

/** Makes a case of each commit whose own tests fail before it and pass after it. */
export async function mine(parts: SuiteParts, repo: RepoSettings, options: MiningOptions): Promise<Mined> {
  const { exam, interrupted, redact } = parts;
  requireChecks(options, repo);
  const mirror = parts.mirror(repo);
  const miner = new Miner(parts, repo, mirror, options);
  exam.heading(`Commits of ${repo.url}, newest first`);
  mirror.keepUntil(interrupted);
  const range = await fetchRange(mirror, repo, options.range, interrupted).catch((error) =>
    interrupted.aborted ? null : Promise.reject(error),
  );
  if (!range) return { commits: [], ending: 'interrupted' };

  const commits: MinedCommit[] = [];
  let found = 0;
  for await (const commit of mirror.history(range.tip, range.since)) {
    const subject = redact(commit.message).split('\n', 1)[0] ?? '';
    const [finding, fateOf] = await exam.obtain(shortSha(commit.id), { kind: 'long' }, async (signal) => {
      const fate = await miner.try(commit, signal);
      return [fate, verdictOn(fate, subject, commits)];
    });
    if (interrupted.aborted && finding.status === 'skipped') return { commits, ending: 'interrupted' };
    if (finding.status === 'failed') return { commits, ending: 'stuck' };
    const fate = fateOf();
    commits.push({ commit: commit.id, subject, ...fate });
    if (fate.fate !== 'dropped' && ++found >= options.limit) return { commits, ending: 'limit' };
    if (miner.untriedInARow >= PATIENCE) return { commits, ending: 'stuck' };
  }
  return { commits, ending: 'range' };
}

/** A wrong command fails in the same way for every commit, so output is shown once for each reason. */
function verdictOn(fate: Fate, subject: string, earlier: readonly MinedCommit[]): Verdict {
  if (fate.fate === 'present') return { status: 'passed', message: `${fate.case} is in the suite already.` };
  if (fate.fate === 'added') {
    const status = fate.warnings.length > 0 ? 'warning' : 'passed';
    return { status, message: [`Added ${fate.case}.`, ...fate.warnings].join('\n') };
  }
  const isFirst = !earlier.some((each) => each.fate === 'dropped' && each.reason === fate.reason);
  const message = `"${shortLine(subject, SUBJECT_LENGTH)}": ${DEFECTS[fate.reason]}.`;
  return { status: 'skipped', message, output: isFirst ? fate.output : undefined };
}

class Miner {
  untriedInARow = 0;
  readonly #parts: SuiteParts;
  readonly #repo: RepoSettings;
  readonly #mirror: Mirror;
  readonly #options: MiningOptions;
  readonly #suite: SuiteFolder;

  constructor(parts: SuiteParts, repo: RepoSettings, mirror: Mirror, options: MiningOptions) {
    this.#parts = parts;
    this.#repo = repo;
    this.#mirror = mirror;
    this.#options = options;
    this.#suite = new SuiteFolder(options.suite);
  }

  async try({ id: sha, parent, message }: PastCommit, signal: AbortSignal): Promise<Fate> {
    if (parent === null) return dropped({ reason: 'first_commit' });
    const change = await takeApart(this.#mirror, parent, sha, this.#options);
    const instruction = instructionFromCommit(message, change);
    const id = [shortSha(sha), slugOf(this.#parts.redact(instruction).split('\n', 1)[0] ?? '')]
      .filter(Boolean)
      .join('-');
    const present = [id, `_${id}`].find((name) => this.#suite.has(name)) ?? (await this.#suite.twinOf(change));
    if (present) return present.startsWith('_') ? dropped({ reason: 'set_aside' }) : { fate: 'present', case: present };
    const reason = this.#objectionTo(change, instruction);
    if (reason) return dropped({ reason });

    const origin = `Mined from ${sha}.`;
    const made = newCase(this.#parts, this.#options, { repo: this.#repo, change, origin, instruction });
    const result = await this.#suite.withDraft(id, made, async ({ evalCase, keepAs }) => {
      const defect = await defectOf(this.#parts, evalCase, this.#options.repeat, signal).catch(asDefect);
      this.untriedInARow = defect?.reason === 'not_tried' ? this.untriedInARow + 1 : 0;
      return defect ?? (await keepAs(id));
    });
    if (typeof result !== 'boolean') return dropped(result);
    return result ? { fate: 'added', case: id, warnings: made.warnings } : { fate: 'present', case: id };
  }

  /** What shows without running anything. */
  #objectionTo({ tests, changesCode, solution }: Change, instruction: string): Defect['reason'] | null {
    if (tests.length === 0) return 'no_tests';
    if (!changesCode) return 'only_tests';
    const lines = linesOf(solution).reduce((sum, { added, removed }) => sum + added.length + removed.length, 0);
    if (lines > this.#options.maxLines) return 'too_large';
    return instruction === '' ? 'no_instruction' : null;
  }
}

function dropped(defect: Defect): Fate {
  return { fate: 'dropped', ...defect };
}

function asDefect(error: unknown): Defect {
  if (!(error instanceof Refusal)) throw error;
  return {
    reason: 'not_tried',
    output: [error.output?.trim(), messageOf(error), error.fix].filter(Boolean).join('\n'),
  };
}
