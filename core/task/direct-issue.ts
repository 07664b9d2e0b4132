import type { Issue } from '../issue.ts';

const TITLE_LENGTH = 80;

function titleOf(text: string): string {
  const [line = ''] = text.split('\n', 1);
  const title = [...line].slice(0, TITLE_LENGTH).join('');
  return title === line ? line.trim() : `${title.replace(/\s+\S*$/, '')}…`;
}

/** The issue that stands for work which is on no board. */
export function directIssue(names: Pick<Issue, 'id' | 'identifier' | 'labels'>, text: string, now: number): Issue {
  const place = { url: null, column: 'Command line', closed: null, priority: null, blockers: [] };
  const words = { title: titleOf(text), description: text };
  return { ...names, ...words, ...place, createdAt: now, updatedAt: now, isDirect: true };
}
