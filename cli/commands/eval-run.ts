import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { describeModel } from '../../adapters/models/catalog.ts';
import { formatDiagnostic } from '../../config/diagnostics.ts';
import { loadSuite } from '../../config/suite/load.ts';
import { Refusal } from '../../core/errors.ts';
import { capOf } from '../../core/eval/cap.ts';
import { isUnfinished, type Plan, resultsFor } from '../../core/eval/plan.ts';
import { type EvaluationResults, isGraded } from '../../core/eval/result.ts';
import { graderOf, modelsOf } from '../../core/eval/variants.ts';
import type { Leases } from '../../core/ports/store.ts';
import { NO_SPEND } from '../../core/run/budget.ts';
import type { ModelSettings } from '../../core/settings.ts';
import { dollars, plural } from '../../core/text/format.ts';
import { conclude, REPORT_PAGE } from '../../services/evals/run/conclude.ts';
import { Evaluation } from '../../services/evals/run/evaluation.ts';
import { OutputFolder } from '../../services/evals/run/output-folder.ts';
import { pause } from '../../support/backoff.ts';
import type { Redact } from '../../support/redact.ts';
import { printable, shellWord } from '../../support/terminal.ts';
import { defaultDataDir } from '../data-dir.ts';
import { readerLeft } from '../print/reader.ts';
import { styled } from '../print/style.ts';
import { TrialsPrinter } from '../print/trials.ts';
import { interruption } from '../shutdown.ts';
import { Closers } from '../wiring/closers.ts';
import { loadField, wireEvaluation } from '../wiring/evaluation.ts';
import type { Place } from '../wiring/stores.ts';

/** Longer than the lease of a command that was killed lasts. */
const TURN_TRIES = 20;
const TURN_WAIT_MS = 500;

export interface EvalRunOptions extends Place {
  variant?: string[];
  trials: number;
  maxUsd?: number;
  maxTokens?: number;
  out?: string;
  minResolved?: number;
  grader?: string;
  json?: boolean;
}

export async function evalRun(suiteName: string, options: EvalRunOptions): Promise<number> {
  const { env } = process;
  const printer = new TrialsPrinter();
  const { suite, warnings } = await loadSuite(suiteName);
  const field = await loadField(options.workflow, options.variant ?? [], env);
  for (const warning of [...warnings.map(formatDiagnostic), ...field.warnings]) printer.say(warning);
  const plan: Plan = { suite, contenders: field.contenders, trialsEach: options.trials };
  const folder = options.out === undefined ? OutputFolder.byDefault(plan, Date.now()) : new OutputFolder(options.out);
  const graderSettings = options.grader === undefined ? undefined : graderOf(options.grader, field.own.workflow);
  const isPriced = await arePriced([
    ...field.contenders.flatMap(modelsOf),
    ...(graderSettings ? [graderSettings] : []),
  ]);

  const interrupted = AbortSignal.any([interruption(), readerLeft()]);
  const closers = new Closers();
  try {
    const dataDir = options.dataDir ?? defaultDataDir(options.workflow, env);
    const ground = { file: options.workflow, dataDir, env, createLog: async (redact: Redact) => printer.log(redact) };
    const { parts, leases, model } = await wireEvaluation({ ...ground, field, suite, onlooker: printer }, closers);
    const grader = graderSettings && (await model(graderSettings));
    return await alone(leases, folder, interrupted, async () => {
      const earlier = folder.resultsFor(plan);
      const asked = { usd: options.maxUsd, tokens: options.maxTokens };
      const cap = capOf(asked, earlier?.cap, field.own.workflow.settings.budget, isPriced);
      const fresh = { id: randomUUID(), startedAt: Date.now(), spent: NO_SPEND, trials: [] };
      const evaluation = new Evaluation(parts, plan, resultsFor(plan, earlier ?? fresh, cap), folder);
      const { results } = evaluation;

      printer.say(openingOf(results, folder, earlier !== null));
      await evaluation.run(earlier?.cap, interrupted).finally(() => printer.close());
      if (grader && !interrupted.aborted) printer.say(`Asking ${grader.name} for its opinion of each trial.`);
      const { report, text, json } = await conclude(evaluation, {
        threshold: options.minResolved,
        grader,
        interrupted,
      });
      const page = printable(join(folder.path, REPORT_PAGE));
      process.stdout.write(options.json ? json() : `\n${text(styled)}\n\nThe page, with each trial's trace: ${page}\n`);
      const advice = wayOn(results, folder);
      if (advice) printer.say(advice);

      const isSuccess = report.gate?.passed ?? (!isUnfinished(results) && results.trials.some(isGraded));
      return isSuccess && !interrupted.aborted ? 0 : 1;
    });
  } finally {
    await closers.close();
  }
}

async function arePriced(models: ModelSettings[]): Promise<boolean> {
  return (await Promise.all(models.map(describeModel))).every(({ price }) => price !== null);
}

/** Two commands on one folder would each overwrite the other's results. */
async function alone(leases: Leases, { path }: OutputFolder, interrupted: AbortSignal, work: () => Promise<number>) {
  let status = 1;
  const hold = async () => {
    status = await work();
  };
  for (let tries = 0; tries < TURN_TRIES; tries++) {
    if (interrupted.aborted || (await leases.hold(`evaluation:${hostname()}:${resolve(path)}`, hold))) return status;
    await pause(TURN_WAIT_MS, interrupted);
  }
  throw new Refusal(`Another command is running the evaluation in ${path}.`, 'Wait for it, or give another --out.');
}

function openingOf(results: EvaluationResults, { path }: OutputFolder, isResumed: boolean): string {
  const { cases, variants, trialsEach, trials, cap, spent } = results;
  const size = [plural(cases.length, 'case'), plural(variants.length, 'variant'), plural(trialsEach, 'trial')];
  const limits = [dollars(cap.usd), ...(cap.tokens === null ? [] : [plural(cap.tokens, 'token')])];
  const lines = [
    `${results.suite}: ${size.join(' × ')}, with a cap of ${limits.join(' and ')}. Results go to ${path}.`,
  ];
  const soFar = `${trials.filter(isGraded).length} of ${plural(trials.length, 'trial')}`;
  if (isResumed) lines.push(`Going on: ${soFar} graded so far, and ${dollars(spent.usd)} spent.`);
  return lines.join('\n');
}

/** Null if there is nothing more to do. */
function wayOn({ trials, cap, isConcluded }: EvaluationResults, { path }: OutputFolder): string | null {
  const left = trials.filter(({ verdict }) => verdict.kind === 'not_run');
  if (left.length === 0) {
    if (!isConcluded) return 'Interrupted, with no trial left. To finish the report, run the same command again.';
    if (trials.every(isGraded)) return null;
    return `To try again only the trials that were not graded, run the same command with --out ${shellWord(path)}.`;
  }
  const rest = `with ${plural(left.length, 'trial')} left. To go on, run the same command`;
  if (left.some(({ verdict }) => verdict.cause === 'interrupted')) return `Interrupted, ${rest} again.`;
  return `The cap is reached, ${rest} with a higher --max-usd${cap.tokens === null ? '' : ' or --max-tokens'}.`;
}
