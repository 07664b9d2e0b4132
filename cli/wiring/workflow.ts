import { hostCheckouts } from '../../adapters/git/checkouts.ts';
import { formatDiagnostic, isError } from '../../config/diagnostics.ts';
import { type Loaded, type LoadOptions, type LoadResult, loadWorkflow } from '../../config/load.ts';
import { Misconfiguration } from '../../core/errors.ts';
import { plural } from '../../core/text/format.ts';

export function load(file: string, options: LoadOptions): Promise<LoadResult> {
  return loadWorkflow(file, { ...options, checkouts: hostCheckouts });
}

export async function loadOrRefuse(
  file: string,
  options: LoadOptions,
): Promise<{ loaded: Loaded; warnings: string[] }> {
  const { diagnostics, loaded } = await load(file, options);
  const lines = diagnostics.map(formatDiagnostic);
  if (loaded) return { loaded, warnings: lines };
  const message = `${file} has ${plural(diagnostics.filter(isError).length, 'error')}.`;
  throw new Misconfiguration(message, `Nothing was ${options.offline ? 'done' : 'started'}.`, {
    output: lines.join('\n'),
  });
}

/** A service goes on with its last good settings while the file has errors, and must then still be seen and paused. */
export async function loadToFindStore(file: string, env: NodeJS.ProcessEnv): Promise<Loaded> {
  const { diagnostics, salvaged } = await load(file, { env, offline: true });
  const isStoreInDoubt = diagnostics.some((each) => isError(each) && each.key?.startsWith('redis'));
  if (!salvaged || isStoreInDoubt) return (await loadOrRefuse(file, { env, offline: true })).loaded;
  console.error(`warning: ${file} has errors, which \`drover check\` lists.`);
  return salvaged;
}
