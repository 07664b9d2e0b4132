import { randomUUID } from 'node:crypto';
import { hiddenChecksIn } from '../../core/eval/result.ts';
import { gradingSpec, replaySpec } from '../../core/eval/specs.ts';
import type { RunHiddenChecks } from '../../core/ports/hidden-checks.ts';
import type { Log } from '../../core/ports/log.ts';
import type { Settings } from '../../core/settings.ts';
import { carryOut } from './carry-out.ts';
import type { Equipment } from './run.ts';
import { UnstoredRun } from './unstored.ts';

export function hiddenChecksWith(equipment: Equipment, settings: Settings, log: Log): RunHiddenChecks {
  return async (checkable, patch, signal) => {
    const id = `check-${randomUUID()}`;
    const spec = gradingSpec(replaySpec(id, id, checkable, settings), checkable, patch);
    const run = new UnstoredRun(equipment, spec, log);
    await run.stage(signal, carryOut);
    return hiddenChecksIn(run.journal);
  };
}
