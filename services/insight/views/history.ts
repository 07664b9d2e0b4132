import type { Monitor } from '../../../core/ports/monitor.ts';
import type { RunSpec } from '../../../core/run/spec.ts';
import { type History, historyOf, type Setback, type Setup, setupOf } from '../../../core/task/history.ts';
import type { Task } from '../../../core/task/task.ts';

/** A task's history. For one that is older than that, the runs that have not expired fill in what they can. */
export async function wholeHistory(monitor: Monitor, task: Task): Promise<History> {
  const history = historyOf(task);
  const { runsBefore } = history;
  if (runsBefore === undefined) return history;

  const runs = await Promise.all(task.runs.slice(0, runsBefore + 1).map((id) => monitor.run(id)));
  const specs = runs.flatMap((run) => (run && run.spec.purpose !== 'verify' ? run.spec : []));
  const filled = <Part extends Setup>(part: Part, spec: RunSpec | undefined): Part =>
    part.workflowHash === null && spec ? { ...part, ...setupOf(spec) } : part;
  const beforeReview = specs.findLast(({ publishedSha }) => publishedSha === null);
  const earlier = runs
    .slice(0, runsBefore)
    .flatMap((run): Setback[] =>
      run?.outcome?.kind === 'failed' && run.endedAt !== null && run.spec.purpose !== 'verify'
        ? [{ ...setupOf(run.spec), at: run.endedAt, cause: run.outcome.failure.code }]
        : [],
    );
  return {
    ...history,
    attempts: history.attempts.map((attempt) => filled(attempt, beforeReview)),
    setbacks: [...earlier, ...history.setbacks.map((setback) => filled(setback, specs.at(-1)))],
  };
}
