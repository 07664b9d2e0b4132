import { entryFor } from '../../../core/eval/case.ts';
import type { RepoSettings } from '../../../core/settings.ts';
import { plural } from '../../../core/text/format.ts';
import type { Change } from './change.ts';
import type { Recipe, SuiteParts } from './parts.ts';
import type { NewCase } from './suite-folder.ts';
import { commandFor } from './test-files.ts';
import { unstatedNames } from './unstated-names.ts';

const NAMES_SHOWN = 8;

/** A case for a change to one of the workflow's repositories, and what whoever edits it should know. */
export function newCase(
  { repos, redact }: Pick<SuiteParts, 'repos' | 'redact'>,
  { test }: Recipe,
  { repo, change, ...words }: { repo: RepoSettings; change: Change; origin: string; instruction: string },
): NewCase & { warnings: string[] } {
  const checks =
    test === undefined
      ? repo.checks.map(({ run, timeoutMs }) => ({ run, timeout_minutes: timeoutMs / 60_000 }))
      : [commandFor(test, change.tests)];
  // A monorepo may have an entry for each package, and a case would take its setup from the first.
  const isDefault = repo.setup === (entryFor(repo.url, repos)?.setup ?? null);
  const setup = isDefault ? {} : { setup: repo.setup ?? 'true', setup_inputs: repo.setupInputs ?? undefined };

  const instruction = redact(words.instruction);
  const names = unstatedNames(change, instruction);
  const more = names.length > NAMES_SHOWN ? ` and ${plural(names.length - NAMES_SHOWN, 'other')}` : '';
  const warning = `The hidden tests use names that the instruction does not give: ${names.slice(0, NAMES_SHOWN).join(', ')}${more}.`;
  const warnings = names.length > 0 ? [warning] : [];
  return { origin: words.origin, url: repo.url, keys: { ...setup, checks }, instruction, change, warnings };
}
