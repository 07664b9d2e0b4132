import { BUILT_IN_COLUMN_NAMES } from '../../../core/issue.ts';

const REASONS = { Done: 'completed', Canceled: 'not_planned' };

/**
 * The double's issues as a member uses them on a board of this kind, `github` or `github_project`. Issues are named by
 * identifier, and columns as on the built-in board. A card that is moved to Done or Canceled is also closed.
 */
export function cardsOn({ issues }, kind) {
  const identifierOf = ({ repo, number }) => `${repo.split('/')[1]}-${number}`;
  const issue = (identifier) => issues.all.find((each) => identifierOf(each) === identifier);
  const columnLabels = ({ labels }) => labels.filter((label) => BUILT_IN_COLUMN_NAMES.includes(label));

  function move(identifier, column, by) {
    const moved = issue(identifier);
    const before = columnLabels(moved);
    if (kind === 'github_project') issues.setStatus(moved, column, by);
    else if (!(column in REASONS) && !['open', 'Backlog'].includes(column)) issues.label(moved, column, by);
    if (column in REASONS) issues.close(moved, REASONS[column], by);
    for (const label of before) if (label !== column) issues.unlabel(moved, label, by);
  }

  function columnOf(shown) {
    if (kind === 'github_project') return issues.itemOf(shown).status;
    const closed = Object.keys(REASONS).filter((column) => REASONS[column] === shown.closed);
    return [...closed, ...columnLabels(shown)].join(' and ') || 'open';
  }

  return {
    issue,
    move,
    file({ description, column = 'Backlog', priority, labels = [], blockedBy = [], ...fields }) {
      const isLabelled = priority !== undefined && kind === 'github';
      const all = isLabelled ? [...labels, `P${priority - 1}`] : labels;
      const filed = issues.file({ ...fields, body: description, labels: all, blockedBy: blockedBy.map(issue) });
      move(identifierOf(filed), column);
      if (kind === 'github_project') issues.itemOf(filed).priority = ['Urgent', 'High', 'Medium', 'Low'][priority - 1];
      return identifierOf(filed);
    },
    edit: (identifier, { title, description }, by) => issues.edit(issue(identifier), { title, body: description }, by),
    comment: (identifier, body, by) => issues.comment(issue(identifier), body, by),
    card: (identifier) => ({
      column: columnOf(issue(identifier)),
      links: [],
      comments: issues.thread(issue(identifier)),
    }),
  };
}
