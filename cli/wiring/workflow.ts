import { formatDiagnostic, isError } from '../../config/diagnostics.ts';
import { type Loaded, loadWorkflow } from '../../config/load.ts';
import { Misconfiguration } from '../../core/errors.ts';
import { plural } from '../../core/text/format.ts';

export async function loadOrRefuse(
  ...[file, options]: Parameters<typeof loadWorkflow>
): Promise<{ loaded: Loaded; warnings: string[] }> {
  const { diagnostics, loaded } = await loadWorkflow(file, options);
  const lines = diagnostics.map(formatDiagnostic);
  if (loaded) return { loaded, warnings: lines };
  const message = `${file} has ${plural(diagnostics.filter(isError).length, 'error')}.`;
  throw new Misconfiguration(message, `Nothing was ${options.offline ? 'done' : 'started'}.`, {
    output: lines.join('\n'),
  });
}
