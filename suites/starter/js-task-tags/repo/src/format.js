export const USAGE = 'usage: tasks add WORDS... | done NUMBER | list';

export function formatTask(task, index) {
  return `${index + 1}. [${task.isDone ? 'x' : ' '}] ${task.title}`;
}
