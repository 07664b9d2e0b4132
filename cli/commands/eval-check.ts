import { formatDiagnostic } from '../../config/diagnostics.ts';
import { loadSuite } from '../../config/suite/load.ts';
import { checkSuite } from '../../services/evals/suites/check.ts';
import { printable } from '../../support/terminal.ts';
import { tally } from '../print/findings.ts';
import type { Place } from '../wiring/stores.ts';
import { wireSuites } from '../wiring/suites.ts';

export async function evalCheck(given: string, options: Place & { repeat: number; json?: boolean }): Promise<number> {
  const { suite, warnings } = await loadSuite(given);
  for (const warning of warnings) console.error(printable(formatDiagnostic(warning)));
  const parts = await wireSuites(options);
  await checkSuite(parts, suite, options.repeat);

  const { findings } = parts.exam;
  const interrupted = parts.interrupted.aborted;
  const ok = !interrupted && findings.every(({ status }) => status !== 'failed');
  if (options.json) console.log(JSON.stringify({ ok, interrupted, findings }, null, 2));
  else console.log(`\n${tally(findings)}${interrupted ? ' Interrupted, so the rest was not tried.' : ''}`);
  return ok ? 0 : 1;
}
