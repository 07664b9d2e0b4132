import { expect } from 'vitest';
import { clone } from '../../../workers/run/workspace/sandbox-git.ts';
import { Workspace } from '../../../workers/run/workspace/workspace.ts';
import { mirrorOf } from '../../adapters/git/fixtures.ts';
import { openSandbox, run } from '../sandbox/harness.ts';

export const BRANCH = 'work';

/** The repository as a machine with a mirror of its own sees it. */
export async function sourceOf(repository) {
  const mirror = mirrorOf(repository.url ?? repository.path, { login: repository.login });
  const [baseSha, branchSha] = await mirror.fetch(['main', BRANCH]);
  return { mirror, base: 'main', baseSha, branchSha };
}

/** A sandbox with a clone of the base. */
export async function freshClone(repository, { kind = 'host', sandboxes } = {}) {
  const source = await sourceOf(repository);
  const sandbox = await openSandbox(kind, {}, sandboxes);
  await clone(sandbox, source, BRANCH, source.baseSha);
  return { source, sandbox };
}

export async function sh(sandbox, script) {
  const { exitCode, out, err } = await run(sandbox, ['sh', '-ec', script]);
  expect(exitCode, err).toBe(0);
  return out;
}

export async function startWork(repository, options = {}) {
  const { source, sandbox } = await freshClone(repository, options);
  const workspace = await Workspace.at(sandbox, source, BRANCH, source.branchSha ?? source.baseSha);
  await workspace.restore();
  const packs = [];
  const keep = ({ checkpoint }) => checkpoint && packs.push(checkpoint.pack);
  return {
    source,
    sandbox,
    workspace,
    keep,
    async step(script, changedOnly?) {
      await sh(sandbox, script);
      keep(await workspace.checkpoint(undefined, changedOnly));
    },
    /** Goes on from the checkpoints on another machine. */
    async resume() {
      const elsewhere = await freshClone(repository, options);
      const restored = await Workspace.from(elsewhere.sandbox, elsewhere.source, workspace.state, packs);
      await restored?.restore();
      return { ...elsewhere, workspace: restored };
    },
  };
}
