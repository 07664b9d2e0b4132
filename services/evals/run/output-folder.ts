import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { Misconfiguration, messageOf, Refusal } from '../../../core/errors.ts';
import { conflictWith, isUnfinished, type Plan } from '../../../core/eval/plan.ts';
import type { EvaluationResults } from '../../../core/eval/result.ts';

const DEFAULT_PARENT = 'eval-results';

const RESULTS = 'results.json';
const FORMAT = 1;

const named = z.array(z.looseObject({ name: z.string() }));

/** Enough to tell Drover's own file from any other of its name. */
const savedResults = z.looseObject({
  format: z.literal(FORMAT),
  id: z.string(),
  cases: named,
  variants: named,
  cap: z.object({ usd: z.number(), tokens: z.number().nullable() }),
  spent: z.object({ usd: z.number(), tokens: z.number() }),
  trials: z.array(z.looseObject({ verdict: z.looseObject({ kind: z.string() }) })),
});

/** Where an evaluation's results are kept. Writes are synchronous, so no two trials' can interleave. */
export class OutputFolder {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  /** The suite's latest default folder for this plan if that is unfinished, and otherwise a new one. */
  static byDefault(plan: Plan, now: number): OutputFolder {
    const stem = plan.suite.name.replace(/[^\w.-]+/g, '-');
    const names = existsSync(DEFAULT_PARENT) ? readdirSync(DEFAULT_PARENT) : [];
    for (const name of names
      .filter((each) => each.startsWith(`${stem}-`))
      .sort()
      .reverse()) {
      const folder = new OutputFolder(join(DEFAULT_PARENT, name));
      const results = parseResults(folder.read(RESULTS) ?? '');
      if (!results || conflictWith(results, plan)) continue;
      if (isUnfinished(results) || !results.isConcluded) return folder;
      break;
    }
    const time = new Date(now).toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
    return new OutputFolder(join(DEFAULT_PARENT, `${stem}-${time}`));
  }

  /** Null for a folder that has none yet. Throws for those that the plan cannot go on from. */
  resultsFor(plan: Plan): EvaluationResults | null {
    const text = this.read(RESULTS);
    if (text === null) return null;
    const results = parseResults(text);
    const fix = 'Give another folder with --out.';
    if (!results) throw new Misconfiguration(`${join(this.path, RESULTS)} is not an evaluation's results.`, fix);
    const conflict = conflictWith(results, plan);
    if (conflict) throw new Misconfiguration(`The evaluation in ${this.path} cannot go on, since ${conflict}.`, fix);
    return results;
  }

  saveResults(results: EvaluationResults): void {
    // Traces hold the hidden checks' output, which must not be committed by accident.
    if (dirname(this.path) === DEFAULT_PARENT && !existsSync(DEFAULT_PARENT)) this.write('../.gitignore', '*\n');
    this.write(RESULTS, `${JSON.stringify({ format: FORMAT, ...results }, null, 2)}\n`);
  }

  /** The file is whole or not there, wherever the process is killed. */
  write(relativePath: string, text: string): void {
    const path = join(this.path, relativePath);
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(`${path}.new`, text, { flush: true });
      renameSync(`${path}.new`, path);
    } catch (error) {
      throw unusable(path, error);
    }
  }

  read(relativePath: string): string | null {
    const path = join(this.path, relativePath);
    try {
      return existsSync(path) ? readFileSync(path, 'utf8') : null;
    } catch (error) {
      throw unusable(path, error);
    }
  }
}

function unusable(path: string, error: unknown): Refusal {
  return new Refusal(`${path} cannot be used: ${messageOf(error)}.`, 'Mend that, or give another folder with --out.');
}

function parseResults(text: string): EvaluationResults | null {
  try {
    const results = JSON.parse(text);
    return savedResults.safeParse(results).success ? results : null;
  } catch {
    return null;
  }
}
