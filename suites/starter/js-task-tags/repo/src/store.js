import { existsSync, readFileSync, writeFileSync } from 'node:fs';

export function readTasks(file) {
  if (!existsSync(file)) return [];
  return JSON.parse(readFileSync(file, 'utf8')).map(([title, isDone]) => ({ title, isDone }));
}

export function writeTasks(file, tasks) {
  writeFileSync(file, JSON.stringify(tasks.map(({ title, isDone }) => [title, isDone])));
}
