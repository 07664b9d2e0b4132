import type { BoardView, IssueView, TaskView } from '../../../api/contract.ts';
import { useResource } from '../data/resource.ts';

/** A card on the built-in board has an `issue`, and a `task` once it has been ready. Any other has only the task. */
export function useTask(identifier: string) {
  const board = useResource<BoardView>(`/board?q=${identifier}`);
  const columns = board.data?.columns ?? [];
  const listed = columns.flatMap(({ cards }) => cards).find((card) => card.identifier === identifier);
  const isBuiltIn = board.data?.tracker === 'local';
  const issue = useResource<IssueView>(isBuiltIn ? `/board/issues/${identifier}` : null);
  const task = useResource<TaskView>(board.data && listed?.task !== null ? `/tasks/${identifier}` : null);
  return {
    columns,
    issue: issue.data,
    task: task.data,
    card: issue.data ?? (isBuiltIn && !issue.failure ? undefined : task.data),
    isTaskComing: Boolean(listed?.task) && !task.data,
    failure: board.failure ?? issue.failure ?? task.failure,
  };
}
