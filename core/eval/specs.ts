/** The runs that a case is replayed and graded in. */

import type { Checkable } from '../ports/hidden-checks.ts';
import { storedFile } from '../run/replay.ts';
import { bareSpec, type RunSpec } from '../run/spec.ts';
import type { Settings } from '../settings.ts';
import { entryFor, repoOfCase } from './case.ts';

export type ReplaySpec = RunSpec & Required<Pick<RunSpec, 'replay'>>;

const NO_HOOKS = { afterCreate: null, beforeRun: null, afterRun: null, beforeRemove: null };

/** The workflow's hooks and Dockerfile are written for its own repositories, and would fail in any other. */
function forAnotherRepository(settings: Settings): Settings {
  const { sandbox, hooks } = settings;
  const image = typeof sandbox.image === 'string' ? sandbox.image : null;
  return { ...settings, sandbox: { ...sandbox, image }, hooks: { ...hooks, ...NO_HOOKS } };
}

/** A run at the case's start, with nothing in it that the case hides. */
export function replaySpec(
  id: string,
  evaluation: string,
  { start, setup, setupInputs }: Checkable,
  settings: Settings,
): ReplaySpec {
  const url = 'url' in start ? start.url : '';
  const repo = repoOfCase({ setup, setupInputs }, url, settings.repos);
  const spec = bareSpec(id, entryFor(url, settings.repos) ? settings : forAnotherRepository(settings), repo);
  return {
    ...spec,
    isDirect: true,
    // A worker of an older version knows nothing of replays, and this keeps even that one from pushing.
    permissions: { ...spec.permissions, push: 'ask' },
    delivery: { ...spec.delivery, signingKey: null },
    replay: { evaluation, start: 'url' in start ? { commit: start.commit } : { files: start.files.map(storedFile) } },
  };
}

/** With no `patch`, it grades the work that the spec's task has kept. */
export function gradingSpec(spec: ReplaySpec, { checks, hidden }: Checkable, patch: Uint8Array | null): ReplaySpec {
  const grading = { checks, files: hidden.map(storedFile), patch: patch && Buffer.from(patch).toString('base64') };
  return { ...spec, purpose: 'verify', replay: { ...spec.replay, grading } };
}
