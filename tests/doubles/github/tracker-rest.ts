import { sameName } from '../../../core/issue.ts';
import { checkLength, commentJson, found, invalid, page, Refused, userJson } from './rest-replies.ts';

const REPO = '/repos/{owner}/{repo}';
const ISSUE = `${REPO}/issues/{issue_number}`;
const COMMENT = `${REPO}/issues/comments/{comment_id}`;

const labelJson = (name) => ({ name });

function issueJson(hub, issue) {
  const blocked_by = issue.blockedBy.filter(({ closed }) => !closed).length;
  return {
    number: issue.number,
    node_id: issue.id,
    title: issue.title,
    body: issue.body || null,
    user: userJson(issue.by),
    labels: issue.labels.map(labelJson),
    state: issue.closed ? 'closed' : 'open',
    comments: issue.comments.length,
    created_at: issue.createdAt,
    updated_at: issue.updatedAt,
    ...(!hub.settings.isOld && { issue_dependencies_summary: { blocked_by } }),
  };
}

function pullAsIssueJson(hub, pull) {
  return {
    number: pull.number,
    title: pull.title,
    user: userJson(pull.by),
    labels: (pull.labels ?? []).map(labelJson),
    state: pull.state === 'open' ? 'open' : 'closed',
    updated_at: pull.updatedAt,
    pull_request: { html_url: hub.urlOf(pull) },
  };
}

function listedCommentJson(address, comment) {
  const updated_at = comment.updatedAt ?? comment.createdAt;
  return { ...commentJson(comment), updated_at, html_url: `${address}#issuecomment-${comment.id}` };
}

const byLatestUpdate = (a, b) => b.updated_at.localeCompare(a.updated_at);
const pullsIn = (hub, repo) => (sameName(repo, hub.settings.repo) ? hub.pulls : []);

function issueIn({ hub: { tracker }, repo, params }) {
  const issue = tracker.issues.find((each) => sameName(each.repo, repo) && each.number === Number(params.issue_number));
  if (issue?.isDeleted) throw new Refused(410, 'This issue was deleted');
  return found(issue);
}

const commentIn = ({ hub, params }) => found(hub.tracker.commentWithId(params.comment_id));

/** The routes for issues. Some serve pull requests too, and for those the ones in rest.ts answer. */
export const TRACKER_HANDLERS = {
  [`GET ${REPO}/labels`]: ({ hub, url }) => page(hub.tracker.labels.map(labelJson), url),

  [`POST ${REPO}/labels`]: ({ hub: { tracker }, body: { name } }) => {
    if (tracker.labels.some((each) => sameName(each, name))) throw invalid({ field: 'name', code: 'already_exists' });
    tracker.labels.push(name);
    return { status: 201, body: labelJson(name) };
  },

  [`GET ${REPO}/issues`]: ({ hub, repo, url, query: { state = 'open', labels, creator, sort } }) => {
    const hasLabels = (row) =>
      labels?.split(',').every((wanted) => row.labels.some(({ name }) => sameName(name, wanted))) ?? true;
    const rows = [
      ...hub.tracker.in(repo).map((issue) => issueJson(hub, issue)),
      ...pullsIn(hub, repo).map((pull) => pullAsIssueJson(hub, pull)),
    ]
      .filter((row) => [row.state, 'all'].includes(state) && hasLabels(row))
      .filter((row) => creator === undefined || row.user?.login === creator)
      .sort((a, b) => b.number - a.number);
    return page(sort === 'updated' ? rows.sort(byLatestUpdate) : rows, url);
  },

  [`POST ${REPO}/issues`]: ({ hub, repo, body }) => {
    checkLength('title', body.title, 256);
    checkLength('body', body.body);
    return { status: 201, body: issueJson(hub, hub.tracker.open({ ...body, repo, by: hub.caller })) };
  },

  [`GET ${REPO}/issues/comments`]: ({ hub, repo, url, query }) => {
    if (query.sort !== 'updated' || query.direction !== 'desc') throw new Error('The double lists comments one way');
    const rows = [
      ...hub.tracker
        .in(repo)
        .flatMap((issue) => issue.comments.map((each) => listedCommentJson(hub.tracker.urlOf(issue), each))),
      ...pullsIn(hub, repo).flatMap((pull) => pull.comments.map((each) => listedCommentJson(hub.urlOf(pull), each))),
    ];
    return page(rows.sort(byLatestUpdate), url);
  },

  [`PATCH ${COMMENT}`]: (request) => {
    checkLength('body', request.body.body);
    const { comment } = commentIn(request);
    request.hub.tracker.editComment(comment, request.body.body);
    return { body: commentJson(comment) };
  },

  [`DELETE ${COMMENT}`]: (request) => {
    const { issue, comment } = commentIn(request);
    issue.comments = issue.comments.filter((each) => each !== comment);
    return { status: 204 };
  },

  [`POST ${COMMENT}/reactions`]: (request) => {
    const { reactions } = commentIn(request).comment;
    const { content } = request.body;
    const isNew = !reactions.includes(content);
    if (isNew) reactions.push(content);
    return { status: isNew ? 201 : 200, body: { content } };
  },

  [`GET ${ISSUE}`]: (request) => ({ body: issueJson(request.hub, issueIn(request)) }),

  [`PATCH ${ISSUE}`]: (request) => {
    const { hub, body } = request;
    const issue = issueIn(request);
    hub.tracker.setClosed(issue, body.state === 'open' ? null : (body.state_reason ?? 'completed'), hub.caller);
    return { body: issueJson(hub, issue) };
  },

  [`GET ${ISSUE}/comments`]: (request) => page(issueIn(request).comments.map(commentJson), request.url),

  [`POST ${ISSUE}/comments`]: (request) => {
    const { hub, body } = request;
    checkLength('body', body.body);
    return { status: 201, body: commentJson(hub.tracker.comment(issueIn(request), hub.caller, body.body)) };
  },

  [`POST ${ISSUE}/labels`]: (request) => {
    const { hub, body } = request;
    const issue = issueIn(request);
    for (const name of body.labels) hub.tracker.label(issue, name, hub.caller);
    return { body: issue.labels.map(labelJson) };
  },

  [`DELETE ${ISSUE}/labels/{name}`]: (request) => {
    const { hub, params } = request;
    const issue = issueIn(request);
    if (!hub.tracker.unlabel(issue, params.name, hub.caller)) throw new Refused(404, 'Label does not exist');
    return { body: issue.labels.map(labelJson) };
  },
};
