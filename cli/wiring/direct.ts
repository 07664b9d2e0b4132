import { RedisLeases } from '../../adapters/redis/leases.ts';
import { OwnQueue } from '../../services/direct/own-queue.ts';
import { reconcileTask } from '../../services/reconciler/reconciler.ts';
import type { Closers } from './closers.ts';
import { type BaseOptions, openBase } from './open-base.ts';
import { Adapters } from './outside.ts';
import { followRunLimit } from './run-limit.ts';
import { storesOn } from './stores.ts';
import { vetWorker, wireWorker } from './worker.ts';

export type Direct = Awaited<ReturnType<typeof wireDirect>>;

/** All that one task from the command line needs: no board, no poller and no server. */
export async function wireDirect(options: BaseOptions, closers: Closers) {
  const { base, workflow } = await openBase(options, closers);
  const { redis, prefix, clock, log } = base;
  const stores = storesOn({ redis, clock, settings: () => workflow.current.settings });
  await vetWorker(workflow.current.settings, base.secrets, base);
  await followRunLimit(base);
  const leases = new RedisLeases(redis, prefix);
  const queue = new OwnQueue({ shared: base.queue, monitor: stores.monitor, leases, log });
  closers.add(await wireWorker(base, queue));
  const parts = { ...base, queue, store: stores.tasks, leases, outside: new Adapters(base, '') };
  return {
    stores,
    parts,
    /** Decides on whatever is new, and sees that the task's run is in someone's hands. */
    async tend(taskId: string): Promise<void> {
      if ((await stores.tasks.due()).includes(taskId)) await reconcileTask(parts, taskId, new AbortController().signal);
      const stored = await stores.tasks.load(taskId);
      if (stored?.task?.run && !stored.outcome) await queue.dispatch(stored.task.run.id, stored.issue);
    },
  };
}
