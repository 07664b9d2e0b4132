import { formatDiagnostic, isError } from '../../config/diagnostics.ts';
import { plural } from '../../core/text/format.ts';
import { printable } from '../../support/terminal.ts';
import { load } from '../wiring/workflow.ts';

export async function check({ workflow: file, json }: { workflow: string; json?: boolean }): Promise<number> {
  const { diagnostics, loaded } = await load(file, { env: process.env, offline: true });
  if (json) {
    console.log(JSON.stringify({ ok: loaded !== null, diagnostics }, null, 2));
  } else {
    for (const diagnostic of diagnostics) console.error(printable(formatDiagnostic(diagnostic)));
    const errors = diagnostics.filter(isError).length;
    const warnings = diagnostics.length > errors ? `, with ${plural(diagnostics.length - errors, 'warning')}` : '';
    console.log(loaded ? `${file} is valid${warnings}.` : `${file} has ${plural(errors, 'error')}${warnings}.`);
  }
  return loaded ? 0 : 2;
}
