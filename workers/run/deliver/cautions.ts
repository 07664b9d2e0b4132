import { type Content, type FileChange, type Mirror, SUBMODULE_MODE } from '../../../core/ports/git.ts';
import {
  checkCommands,
  checkInputs,
  isManifest,
  manifestCautions,
  scriptsRunBy,
} from '../../../core/run/check-inputs.ts';
import type { Caution, Delivery } from '../../../core/run/outcome.ts';
import type { RunSpec } from '../../../core/run/spec.ts';
import { mayHoldTests, type TextChange, weakenedTests } from '../../../core/run/test-changes.ts';
import type { Source } from '../prepare/source.ts';

const LARGEST_READ = 2 ** 20;
const KEPT_OF_A_KIND = 10;
const KEPT_DETAILS = 3;
const DETAIL_LENGTH = 80;

/** What makes passing checks say less, in all that the branch at `sha` would bring to the base. */
export async function cautionsAbout(
  spec: RunSpec,
  { mirror, baseSha }: Source,
  sha: string,
): Promise<Delivery['cautions']> {
  const fork = (await mirror.mergeBase(baseSha, [sha])) ?? baseSha;
  const changes = await mirror.changes(fork, sha);
  const texts = await textsOf(
    mirror,
    changes.filter(({ path }) => mayHoldTests(path) || isManifest(path)),
  );

  const commands = checkCommands(spec);
  const isInput = checkInputs([...commands, ...scriptsRunBy(commands, await mirror.readFile(sha, 'package.json'))]);
  const { image } = spec.sandbox;
  const dockerfile = typeof image === 'object' ? image?.dockerfile : null;
  const inputs = changes.filter(({ path }) => path === dockerfile || (isInput(path) && !isManifest(path)));
  return shortened([
    ...weakenedTests(texts),
    ...texts.filter(({ path }) => isManifest(path)).flatMap(manifestCautions),
    ...inputs.map(({ path }): Caution => ({ kind: 'changed_checks', path, details: [] })),
  ]);
}

/** A file too large to be written by hand reads as empty. */
async function textsOf(mirror: Mirror, changes: readonly FileChange[]): Promise<TextChange[]> {
  const versions = changes.flatMap(({ before, content }) => [before ?? [], content ?? []].flat());
  const sizes = await mirror.sizes(versions.map(({ id }) => id));
  const readable = versions.filter(({ mode, id }) => mode !== SUBMODULE_MODE && (sizes.get(id) ?? 0) <= LARGEST_READ);
  const texts = new Map<string, string>();
  for await (const [{ id }, bytes] of mirror.read(readable)) texts.set(id, bytes.toString());
  const textOf = (version: Content | null) => version && (texts.get(version.id) ?? '');
  return changes.map(({ path, before, content }) => ({ path, before: textOf(before), after: textOf(content) }));
}

/** They are stored with the task, and must fit in a pull request's body. */
function shortened(cautions: readonly Caution[]): Delivery['cautions'] {
  const kinds = [...new Set(cautions.map(({ kind }) => kind))];
  const kept = kinds.flatMap((kind) => cautions.filter((each) => each.kind === kind).slice(0, KEPT_OF_A_KIND));
  const shown = kept.map(({ details, ...caution }) => {
    const first = details.slice(0, KEPT_DETAILS).map((detail) => [...detail].slice(0, DETAIL_LENGTH).join(''));
    return { ...caution, details: first, more: details.length - first.length };
  });
  return { shown, more: cautions.length - kept.length };
}
