import { formatTask, USAGE } from './format.js';
import { readTasks, writeTasks } from './store.js';

const BAD_USAGE = { status: 2, lines: [USAGE] };

export function run([command, ...words], file) {
  const tasks = readTasks(file);
  switch (command) {
    case 'add':
      if (words.length === 0) return BAD_USAGE;
      writeTasks(file, [...tasks, { title: words.join(' '), isDone: false }]);
      return { status: 0, lines: [] };
    case 'done': {
      const task = tasks[Number(words[0]) - 1];
      if (!task) return { status: 1, lines: [`There is no task ${words[0]}.`] };
      task.isDone = true;
      writeTasks(file, tasks);
      return { status: 0, lines: [] };
    }
    case 'list':
      return { status: 0, lines: tasks.map(formatTask) };
    default:
      return BAD_USAGE;
  }
}
