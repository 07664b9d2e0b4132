import type { Suite } from '../../../core/eval/case.ts';
import { warning } from '../../onboarding/doctor/examination.ts';
import type { SuiteParts } from './parts.ts';
import { DEFECTS, defectOf } from './validation.ts';

/** Tries each case without an agent. The results are the findings of `parts.exam`. */
export async function checkSuite(parts: SuiteParts, { name, cases }: Suite, repeat: number): Promise<void> {
  parts.exam.heading(`Suite ${name}`);
  for (const evalCase of cases) {
    await parts.exam.check(evalCase.id, { kind: 'long' }, async (signal) => {
      const defect = await defectOf(parts, evalCase, repeat, signal);
      if (defect) return { status: 'failed', message: `It is no fair test: ${DEFECTS[defect.reason]}.`, ...defect };
      if (evalCase.solution) return 'It fails untouched, and passes with its solution.';
      return warning('It fails untouched, but nothing shows that it can pass.', 'Add a solution.patch.');
    });
  }
}
