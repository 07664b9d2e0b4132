import { join } from 'node:path';
import type { Model } from '../../../core/ports/model.ts';
import { type Reported, reportEvaluation } from '../report/report-evaluation.ts';
import { cappedModel } from './capped-model.ts';
import type { Evaluation } from './evaluation.ts';
import { journalsIn, writePredictions } from './trial-files.ts';

export const REPORT_PAGE = 'report.html';

export interface Judging {
  threshold: number | undefined;
  grader: Model | undefined;
  interrupted: AbortSignal;
}

/** Writes the report and the exports, of as much as has been run. */
export async function conclude(evaluation: Evaluation, { threshold, grader, interrupted }: Judging): Promise<Reported> {
  const { results, folder } = evaluation;
  writePredictions(folder, results);
  const model = grader && cappedModel(grader, results.cap, (spend) => evaluation.charge(spend));
  const reported = await reportEvaluation(results, {
    journalOf: journalsIn(folder),
    threshold,
    grader: model && { model, folder: join(folder.path, 'model-labels'), signal: interrupted },
  }).finally(() => evaluation.save());
  folder.write('report.json', reported.json());
  folder.write(REPORT_PAGE, await reported.html());
  results.isConcluded = !interrupted.aborted;
  folder.saveResults(results);
  return reported;
}
