/** Reads a Symphony workflow as one of Drover's. No other part of Drover knows of Symphony's keys. */

import { readFileSync } from 'node:fs';
import { packageFile } from '../../support/package-files.ts';
import type { Environment } from '../environment.ts';
import { isMap } from '../fields.ts';
import type { Additions } from '../templates.ts';
import { cloneIn } from './clone.ts';
import { translateCodex } from './codex.ts';
import type { ChooseColumns } from './columns.ts';
import type { Block, Draft } from './draft.ts';
import { translateHooks } from './hooks.ts';
import { IGNORED_AGENT_KEYS, IGNORED_BLOCKS, setAsideWhatIsIgnored } from './ignored.ts';
import { translateRepository } from './repository.ts';
import { FLAT_KEYS, translateTracker } from './tracker.ts';

export interface Translation extends Additions {
  env: Environment;
  /** Null where the columns do not depend on what the board has. */
  chooseColumns: ChooseColumns | null;
}

/** A file that says all that Drover needs, in Drover's words, is not Symphony's, whatever else is left in it. */
export function isSymphonys(data: unknown): data is Block {
  if (!isMap(data)) return false;
  const [tracker = {}, hooks = {}, agent = {}] = [data.tracker, data.hooks, data.agent].map((each) =>
    isMap(each) ? each : {},
  );
  const hasAny = (block: Block, keys: readonly string[]) => keys.some((key) => key in block);
  const hasOwnKeys =
    hasAny(data, ['codex', ...Object.keys(IGNORED_BLOCKS)]) ||
    hasAny(tracker, ['active_states', 'terminal_states', ...FLAT_KEYS]) ||
    hasAny(agent, Object.keys(IGNORED_AGENT_KEYS));
  const clone = typeof hooks.after_create === 'string' ? cloneIn(hooks.after_create, new Map()) : null;
  const isRemote = (tracker.kind ?? 'local') !== 'local';
  const namesBoard = isMap(tracker.provider) && isMap(tracker.columns) && 'ready' in tracker.columns;
  const namesRepository = [data.repos].flat().some((repo) => (isMap(repo) ? repo.url : repo));
  const isComplete = namesRepository && (namesBoard || !isRemote);
  if (isComplete) return hasOwnKeys && clone?.folder === null;
  // Symphony needs no more than this, and Drover needs both of the others.
  const isBare = isMap(tracker.provider) && 'project_slug' in tracker.provider && !tracker.columns && !data.repos;
  return hasOwnKeys || isBare || (clone !== null && !namesRepository);
}

/** Changes `draft.data` in place, and tells a person who checks the file of each difference. */
export function translate(draft: Draft): Translation {
  draft.findings.warn(
    [],
    'This is read as a Symphony workflow. `drover check` lists what differs, and docs/from-symphony.md explains it.',
  );
  const chooseColumns = translateTracker(draft);
  const env = translateCodex(draft);
  setAsideWhatIsIgnored(draft);
  const { clone, bareRepo } = translateRepository(draft);
  const scripts = translateHooks(draft, clone, bareRepo);
  return { env, chooseColumns, scripts, epilogue: readFileSync(packageFile('config/symphony/epilogue.md'), 'utf8') };
}
