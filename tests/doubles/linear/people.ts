const NOBODY = { user: null, botActor: null, externalUser: null };

/** Those who act without an account. The external user has taken a member's name and email. */
const WITHOUT_ACCOUNT = {
  bot: { ...NOBODY, botActor: { id: 'github-bot', name: 'GitHub', type: 'integration' } },
  external: {
    ...NOBODY,
    botActor: { id: 'slack-bot', name: 'Slack', type: 'integration' },
    externalUser: { id: 'external-user', name: 'Ada', displayName: 'ada', email: 'ada@example.com' },
  },
  deleted: NOBODY,
};

/**
 * What people do and see in Linear's app. `by` is `owner` (of the API key, and the default), the members `ada` and
 * `grace`, `guest`, `app`, `bot`, `external`, `deleted`, or a user that the test added. An issue is given by its id
 * or its identifier.
 */
export function peopleOf(workspace) {
  const teamWith = (key) => one(workspace.teams, (team) => team.key === key, key);
  const userNamed = (name) => one(workspace.users, (user) => user.displayName === name, name);
  const projectNamed = (name) => one(workspace.projects, (project) => project.name === name, name);
  const stateOf = (team, name) => one(workspace.states, (state) => state.team === team && state.name === name, name);
  const issueWith = (id) =>
    workspace.issues.get(id) ?? one(workspace.issues.values(), (it) => it.identifier === id, id);
  const commentWith = (id) => one(workspace.comments.values(), (comment) => comment.id === id, id);
  const creditOf = (by = 'owner') => WITHOUT_ACCOUNT[by] ?? { ...NOBODY, user: userNamed(by) };
  const relations = (type, ids) => ids.map((id) => workspace.record({ type, issue: issueWith(id) }));

  function asStored({
    labels,
    priority,
    blockedBy,
    relatedTo,
    project,
    assignee,
    parent,
    title,
    description,
    ...others
  }) {
    if (Object.keys(others).length > 0) throw new Error(`An issue has no field ${Object.keys(others)}`);
    const stored = {
      title,
      description,
      priority: priority === null ? 0 : priority,
      labels: labels?.map((name) => workspace.record({ name })),
      inverseRelations:
        (blockedBy ?? relatedTo) && relations('blocks', blockedBy ?? []).concat(relations('related', relatedTo ?? [])),
      project: project && projectNamed(project),
      parent: parent && issueWith(parent),
      assignee: assignee && userNamed(assignee),
    };
    return Object.fromEntries(Object.entries(stored).filter(([, value]) => value !== undefined));
  }

  function archive(id, fields) {
    workspace.changeIssue(issueWith(id), { archivedAt: workspace.stamp(), ...fields }, creditOf());
  }

  return {
    /** Takes `title`, `description`, `labels`, `priority`, `blockedBy`, `relatedTo`, `parent`, `project` and `assignee` too. */
    createIssue({ team = 'ENG', column = 'Backlog', by, ...fields }) {
      const issue = workspace.addIssue(stateOf(teamWith(team), column), creditOf(by), asStored(fields));
      return { id: issue.id, identifier: issue.identifier };
    },
    move(id, column, { by } = {}) {
      const issue = issueWith(id);
      workspace.changeIssue(issue, { state: stateOf(issue.team, column) }, creditOf(by));
    },
    edit: (id, fields, { by } = {}) => workspace.changeIssue(issueWith(id), asStored(fields), creditOf(by)),
    archive: (id) => archive(id, {}),
    trash: (id) => archive(id, { trashed: true }),
    /** Deletes it for good. */
    remove(id) {
      const issue = issueWith(id);
      workspace.issues.delete(issue.id);
      workspace.onEvent('Issue', 'remove', issue);
      for (const comment of workspace.comments.values())
        if (comment.issue === issue) workspace.deleteComment(comment.id);
      for (const other of workspace.issues.values()) {
        other.inverseRelations = other.inverseRelations.filter((relation) => relation.issue !== issue);
      }
    },

    /** Returns the comment's id. `parent` is the id of the comment that began the thread. */
    comment(id, body, { by, parent = null } = {}) {
      return workspace.addComment(issueWith(id), body, { credit: creditOf(by), parentId: parent, byApi: false }).id;
    },
    editComment: (id, body) => workspace.changeComment(commentWith(id), body),
    deleteComment: (id) => workspace.deleteComment(commentWith(id).id),

    issues: () =>
      [...workspace.issues.values()].map(({ identifier, title, description, state, project }) => ({
        identifier,
        title,
        description,
        column: state.name,
        project: project?.name,
      })),
    /** `moves` holds each column that anyone has moved it to, and not the one in which it was created. */
    issue(id) {
      const issue = issueWith(id);
      return {
        column: issue.state.name,
        ...(issue.trashed && { trashed: true }),
        moves: [...issue.moves],
        comments: [...workspace.comments.values()]
          .filter((comment) => comment.issue === issue)
          .map(({ id, body, byApi, reactions }) => ({ id, body, byApi, reactions: reactions.map((it) => it.emoji) })),
        links: structuredClone(issue.attachments),
      };
    },

    /** `columns` maps each name to a state type, and defaults to ENG's. */
    addTeam: (key, name, columns) => workspace.addTeam(key, name, columns),
    /** In the form that `addTeam` takes. */
    columns: (team = 'ENG') =>
      Object.fromEntries(workspace.states.filter((it) => it.team === teamWith(team)).map((it) => [it.name, it.type])),
    addColumn: (team, name, type) => workspace.addState(teamWith(team), name, type),
    renameColumn(team, from, to) {
      stateOf(teamWith(team), from).name = to;
    },
    addProject(name, teams = ['ENG']) {
      const { slugId, slug, url } = workspace.addProject(name, teams.map(teamWith));
      return { slugId, slug, url };
    },
    addUser: (name) => workspace.addUser(name).id,
    userId: (name) => userNamed(name).id,
    /** From now on the API key is this user's. */
    handKeyTo(name) {
      workspace.owner = userNamed(name);
    },
  };
}

function one(records, matches, name) {
  const record = [...records].find(matches);
  if (record === undefined) throw new Error(`The Linear double has nothing called "${name}"`);
  return record;
}
