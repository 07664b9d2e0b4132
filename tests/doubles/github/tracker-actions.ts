/** What people do with issues and the project. Each takes an issue as `file` gave it, and is by `reviewer` unless it says. */
export function trackerActions({ tracker, app }) {
  const itemFor = (issue) => tracker.itemOf(issue) ?? tracker.addItem('Issue', issue);
  return {
    /** Takes `title`, `body`, `labels`, `repo`, `by`, `parent` and `blockedBy`. Labels count as its author's, as a template's do. */
    file: (fields) => tracker.open({ title: 'One', by: 'reviewer', ...fields }),
    label: (issue, name, by = 'reviewer') => tracker.label(issue, name, by),
    unlabel: (issue, name, by = 'reviewer') => tracker.unlabel(issue, name, by),
    close: (issue, reason = 'completed', by = 'reviewer') => tracker.setClosed(issue, reason, by),
    reopen: (issue, by = 'reviewer') => tracker.setClosed(issue, null, by),
    edit: (issue, fields, by = 'reviewer') => tracker.edit(issue, fields, by),
    comment: (issue, body, by = 'reviewer') => tracker.comment(issue, by, body).id,
    editComment: (id, body) => tracker.editComment(tracker.commentWithId(id).comment, body),
    /** Neither of these updates the issue. */
    block: (issue, ...blockers) => void Object.assign(issue, { blockedBy: blockers }),
    remove: (issue) => void Object.assign(issue, { isDeleted: true }),

    /** Puts the issue on the project, if it is not there yet. */
    setStatus: (issue, status, by = 'reviewer') => tracker.setStatus(itemFor(issue), status, by),
    itemOf: (issue) => tracker.itemOf(issue),
    addOtherItem: (type, status) => tracker.setStatus(tracker.addItem(type), status, 'reviewer'),
    project: tracker.project,

    all: tracker.issues,
    labels: tracker.labels,
    /** Comments as people see them, without a hidden first line. */
    thread: ({ comments }) =>
      comments.map(({ by, body, reactions }) => ({
        body: body.replace(/^<!--.*?-->\s*/, ''),
        byDrover: by === 'owner' || by === app.login,
        received: reactions.length > 0,
      })),

    /** Puts the server's clock forward. */
    pass(seconds) {
      tracker.lead += seconds * 1000;
    },
    /** While true, new events do not show. */
    setEventsLag(lags) {
      tracker.eventsLag = lags;
      if (!lags) for (const event of tracker.issues.flatMap(({ events }) => events)) event.isLate = false;
    },
  };
}
