import { isDeepStrictEqual } from 'node:util';
import { messageOf, Refusal } from '../core/errors.ts';
import type { Log } from '../core/ports/log.ts';
import type { LiveWorkflow, Settings, Workflow } from '../core/settings.ts';
import { type Diagnostic, formatDiagnostic, isError } from './diagnostics.ts';
import { type Loaded, type LoadOptions, workflowIn } from './load.ts';
import { secretsFrom, type WorkflowSecrets } from './secrets.ts';
import { followSources } from './sources.ts';

export interface WatchedWorkflow extends LiveWorkflow {
  /** Follows reloads, and still resolves the references of earlier versions, which runs in progress hold. */
  readonly secrets: WorkflowSecrets;
  /** The errors of the file as it stands. While there are any, `current` is the last good version. */
  readonly problems: readonly Diagnostic[];
  close(): void;
}

export interface WatchOptions extends Pick<LoadOptions, 'env' | 'checkouts'> {
  log: Log;
  /** Tries a valid change against the outside world. A `Refusal`, such as for an unknown column, keeps it out. */
  vet?(next: Loaded): Promise<void>;
  /** Comes first, and completes a change from what only the outside world knows. It may refuse too. */
  settle?(next: Loaded): Promise<Loaded>;
}

/** Keeps a loaded workflow in step with its file and the `.env` beside it. */
export function watchWorkflow(file: string, first: Loaded, options: WatchOptions): WatchedWorkflow {
  const { log, vet, settle } = options;
  const listeners = new Set<(workflow: Workflow) => void>();
  const secretsNewestFirst = [first.secrets];
  let current = first.workflow;
  let problems: Diagnostic[] = [];
  let looks = 0;

  const close = followSources(file, async (sources) => {
    const look = ++looks;
    const { diagnostics, loaded: read } = await workflowIn(file, sources, options);
    // The first look is only there to catch an edit made since `first` was loaded.
    if (look === 1 && read !== null && isSame(read, first)) return;

    let loaded = read;
    const tryOut = async (next: Loaded) => {
      loaded = (await settle?.(next)) ?? next;
      await vet?.(loaded);
    };
    const refusal = read && (await tryOut(read).catch((error) => error));
    if (look !== looks) return;
    if (refusal instanceof Refusal) {
      diagnostics.push({
        severity: 'error',
        file,
        line: null,
        key: null,
        message: `${refusal.message} ${refusal.fix}`,
      });
    }

    problems = diagnostics.filter(isError);
    for (const diagnostic of diagnostics) log[isError(diagnostic) ? 'error' : 'warn']({}, formatDiagnostic(diagnostic));
    if (loaded === null || problems.length > 0)
      log.warn({ file }, 'The workflow has errors, so its last good settings stay in force');
    else adopt(loaded);
  });

  function adopt(next: Loaded): void {
    const { kept, keys } = needingRestart(first, next, current.settings);
    for (const key of keys) log.warn({ file, key }, `The change to ${key} needs a restart; its running value is kept`);
    secretsNewestFirst.unshift(next.secrets);
    current = { ...next.workflow, settings: { ...next.workflow.settings, ...kept } };
    log.info({ file, hash: current.hash }, 'Reloaded the workflow');
    for (const listener of listeners) {
      try {
        listener(current);
      } catch (error) {
        log.error({ file, err: error }, `Could not apply the reloaded workflow: ${messageOf(error)}`);
      }
    }
  }

  const { redis, server } = first.workflow.settings;
  const fixedRefs = [redis.url?.ref, server.token?.ref];
  return {
    get current() {
      return current;
    },
    get problems() {
      return problems;
    },
    secrets: secretsFrom({
      find: (secret) =>
        (fixedRefs.includes(secret.ref) ? [first.secrets] : secretsNewestFirst)
          .map((secrets) => secrets.find(secret))
          .find((value) => value !== undefined),
      values: () => [...new Set(secretsNewestFirst.flatMap((secrets) => secrets.values()))],
    }),
    onChange(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    close,
  };
}

function isSame(a: Loaded, b: Loaded): boolean {
  return a.workflow.hash === b.workflow.hash && isDeepStrictEqual(a.secrets.values(), b.secrets.values());
}

/** The changed keys that a running process cannot follow, and the settings that it keeps instead. */
function needingRestart(first: Loaded, next: Loaded, running: Settings): { keys: string[]; kept: Partial<Settings> } {
  const [before, after] = [fixedAtStart(first), fixedAtStart(next)];
  const keys = [...after.keys()].filter((key) => after.get(key) !== before.get(key));
  const { redis, server, tracker } = running;
  // The rest of `tracker` describes the new kind of board, so none of it can be used.
  return { keys, kept: { redis, server, ...(keys.includes('tracker.kind') && { tracker }) } };
}

function fixedAtStart({ workflow, secrets }: Loaded): Map<string, unknown> {
  const { redis, server, tracker } = workflow.settings;
  return new Map<string, unknown>([
    ['tracker.kind', tracker.kind],
    ['redis.url', redis.url && secrets.find(redis.url)],
    ['redis.prefix', redis.prefix],
    ['server.host', server.host],
    ['server.port', server.port],
    ['server.webhook_port', server.webhookPort],
    ['server.url', server.url],
    ['server.token', server.token && secrets.find(server.token)],
  ]);
}
