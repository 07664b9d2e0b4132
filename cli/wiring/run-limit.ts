import type { Workflow } from '../../core/settings.ts';
import type { Base } from './base.ts';

/** Every process that adds runs to the queue needs this, since each run takes that process's limit along. */
export async function followRunLimit({ workflow, queue, log }: Base): Promise<void> {
  const apply = ({ settings }: Workflow) => queue.setRunLimit(settings.maxConcurrentAgents);
  await apply(workflow.current);
  workflow.onChange((next) => apply(next).catch((err) => log.error({ err }, 'The new limit was not applied.')));
}
