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

/** A service goes on with its last good settings while the file has errors, and must then still be seen and paused. */
export async function loadToFindStore(file: string, env: NodeJS.ProcessEnv): Promise<Loaded> {
  const { diagnostics, salvaged } = await loadWorkflow(file, { env, offline: true });
  const isStoreInDoubt = diagnostics.some((each) => isError(each) && each.key?.startsWith('redis'));
  if (!salvaged || isStoreInDoubt) return (await loadOrRefuse(file, { env, offline: true })).loaded;
  console.error(`warning: ${file} has errors, which \`drover check\` lists.`);
  return salvaged;
}
