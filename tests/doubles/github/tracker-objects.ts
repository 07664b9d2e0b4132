import { sameName } from '../../../core/issue.ts';
import { connection, Declined, existing } from './graphql-replies.ts';

/** What an old Enterprise Server's schema lacks. */
export const NEWER_NAMES = ['blockedBy', 'issueDependenciesSummary', 'parent', 'PROJECT_V2_ITEM_STATUS_CHANGED_EVENT'];

const STATUS_FIELD = 'PVTSSF_1';

const forbidden = () => new Declined('FORBIDDEN', 'Resource not accessible by integration');
const itemTypeOf = ({ __typename }) => __typename.replace(/(?<=.)[A-Z]/g, '_$&').toUpperCase();

/** GraphQL leaves the suffix off an app's name. */
function actorObject(login) {
  return login && { __typename: login.endsWith('[bot]') ? 'Bot' : 'User', login: login.replace('[bot]', '') };
}

export function issueObject(hub, issue) {
  const { tracker, settings } = hub;
  const linked = (other) => (tracker.hasRepo(other.repo) ? issueObject(hub, other) : forbidden());
  return {
    __typename: 'Issue',
    ...issue,
    url: tracker.urlOf(issue),
    repository: { nameWithOwner: issue.repo, isPrivate: settings.isPrivate },
    state: issue.closed ? 'CLOSED' : 'OPEN',
    stateReason: issue.closed?.toUpperCase(),
    author: actorObject(issue.by),
    editor: actorObject(issue.edits.at(-1)?.by),
    lastEditedAt: issue.edits.at(-1)?.at,
    labels: (paging) =>
      connection(
        issue.labels.map((name) => ({ name })),
        paging,
      ),
    userContentEdits: (paging) =>
      connection(
        issue.edits.toReversed().map(({ by, at }) => ({ editor: actorObject(by), editedAt: at })),
        paging,
      ),
    timelineItems({ itemTypes, ...paging }) {
      const events = issue.events.filter((event) => !event.isLate && itemTypes.includes(itemTypeOf(event)));
      return connection(
        events.map((event) => ({ ...event, actor: actorObject(event.by) })),
        paging,
      );
    },
    issueDependenciesSummary: { blockedBy: issue.blockedBy.filter(({ closed }) => !closed).length },
    blockedBy: (paging) => connection(issue.blockedBy.map(linked), paging),
    parent: () => issue.parent && linked(issue.parent),
  };
}

function itemObject(hub, item) {
  const contents = { Issue: () => issueObject(hub, item.issue), Redacted: forbidden };
  const values = { Status: item.status, Priority: item.priority };
  return {
    __typename: 'ProjectV2Item',
    id: item.id,
    updatedAt: item.updatedAt,
    isArchived: item.isArchived ?? false,
    project: { id: item.projectId ?? hub.tracker.project.id },
    content: contents[item.type] ?? { __typename: item.type },
    fieldValueByName: ({ name }) =>
      values[name] && {
        __typename: 'ProjectV2ItemFieldSingleSelectValue',
        name: values[name],
        updatedAt: item.statusAt,
      },
  };
}

/** The fields of `Query` and `Mutation` that are about issues and the project. */
export function trackerRoot(hub) {
  const { tracker, settings } = hub;
  const { project } = tracker;
  const node = (thing, id) => existing(thing, `a node with the global id of '${id}'`);
  const items = () => project.items.filter(({ issue }) => !issue?.isDeleted);
  const itemWithId = (id) => items().find((item) => item.id === id);
  const issueWithId = (id) =>
    node(
      tracker.issues.find((issue) => issue.id === id),
      id,
    );
  const options = project.statuses.map((name) => ({ id: `option ${name}`, name }));

  function projectObject() {
    if (hub.caller === 'owner' && !settings.scopes.includes('project')) {
      throw new Declined(
        'INSUFFICIENT_SCOPES',
        "Your token has not been granted the required scopes: ['read:project']",
      );
    }
    return {
      __typename: 'ProjectV2',
      id: project.id,
      viewerCanUpdate: hub.caller !== 'owner' || hub.canWrite('owner'),
      field: () => ({ __typename: 'ProjectV2SingleSelectField', id: STATUS_FIELD, options }),
      items: (paging) =>
        connection(
          items()
            .filter((item) => !item.isArchived)
            .map((item) => itemObject(hub, item)),
          paging,
        ),
    };
  }

  return {
    repositoryOwner: ({ login }) =>
      sameName(login, settings.repo.split('/')[0])
        ? {
            __typename: 'Organization',
            projectV2: ({ number }) =>
              existing(number === project.number, `a ProjectV2 with the number ${number}`) && projectObject(),
          }
        : null,
    node: ({ id }) => node(id === project.id, id) && projectObject(),
    nodes: ({ ids }) =>
      ids.map((id) => (itemWithId(id) ? itemObject(hub, itemWithId(id)) : new Declined('NOT_FOUND', `No ${id}.`))),

    updateProjectV2ItemFieldValue({ input: { projectId, itemId, fieldId, value } }) {
      node(projectId === project.id && fieldId === STATUS_FIELD, fieldId);
      const { name } = node(
        options.find(({ id }) => id === value.singleSelectOptionId),
        value.singleSelectOptionId,
      );
      tracker.setStatus(node(itemWithId(itemId), itemId), name, hub.caller);
      return { clientMutationId: null };
    },

    addProjectV2ItemById({ input: { projectId, contentId } }) {
      node(projectId === project.id, projectId);
      const issue = issueWithId(contentId);
      return { item: itemObject(hub, tracker.itemOf(issue) ?? tracker.addItem('Issue', issue)) };
    },

    deleteIssue({ input: { issueId } }) {
      if (hub.permissions[hub.caller] !== 'admin') throw new Declined('FORBIDDEN', 'Viewer not authorized to delete');
      issueWithId(issueId).isDeleted = true;
      return { clientMutationId: null };
    },
  };
}
