import type { Comment } from '../../../core/issue.ts';
import type { SessionSignal } from '../../../core/ports/sessions.ts';
import type { LinearApi, Page } from './api.ts';
import { COMMENT_FRAGMENT, type CommentNode, toComments } from './comments.ts';
import { SETTLING_MS, type SessionPosition } from './cursor.ts';
import { type Credit, toPerson, USER_FIELDS } from './people.ts';
import { PAGE_INFO } from './scope.ts';

const SESSION_FIELDS = 'id appUser { isMe } issue { id }';

// Sessions cannot be filtered, so they are read newest first until the old ones begin.
const SESSION_PAGE = `
  agentSessions(orderBy: updatedAt, first: 10, after: $after, includeArchived: true) {
    nodes {
      ${SESSION_FIELDS} createdAt updatedAt dismissedAt
      creator { ${USER_FIELDS} }
      dismissedBy { ${USER_FIELDS} }
      comment { ...CommentFields }
      sourceComment { ...CommentFields }
    }
    ${PAGE_INFO}
  }`;

const PROMPT_PAGE = `
  agentActivities(filter: $prompts, orderBy: createdAt, first: 10, after: $after) {
    nodes {
      id createdAt signal
      promptAuthor { ${USER_FIELDS} }
      content { ... on AgentActivityPromptContent { body } }
      sourceComment { ...CommentFields }
      agentSession { ${SESSION_FIELDS} }
    }
    ${PAGE_INFO}
  }`;

const NEWS = `
  query SessionNews($prompts: AgentActivityFilter!, $after: String) { sessions: ${SESSION_PAGE} prompts: ${PROMPT_PAGE} }
  ${COMMENT_FRAGMENT}`;
const SESSIONS = `query Sessions($after: String) { page: ${SESSION_PAGE} } ${COMMENT_FRAGMENT}`;
const PROMPTS = `query Prompts($prompts: AgentActivityFilter!, $after: String) { page: ${PROMPT_PAGE} } ${COMMENT_FRAGMENT}`;

interface SessionFields {
  id: string;
  appUser: { isMe: boolean };
  issue: { id: string } | null;
}

interface SessionNode extends SessionFields {
  createdAt: string;
  updatedAt: string;
  dismissedAt: string | null;
  creator: Credit['user'];
  dismissedBy: Credit['user'];
  /** The root of its thread, and the mention that opened it if that was in another thread. */
  comment: CommentNode | null;
  sourceComment: CommentNode | null;
}

interface PromptNode {
  id: string;
  createdAt: string;
  signal: string | null;
  promptAuthor: Credit['user'];
  content: { body: string };
  sourceComment: CommentNode | null;
  agentSession: SessionFields;
}

/**
 * What people have said and done in this application's sessions. Polls overlap, but a signal is given only once from one
 * position to the next: whether it is refused depends on the moment, and it must not get both answers.
 */
export async function readSessions(
  api: LinearApi,
  { since, given }: SessionPosition,
): Promise<{ comments: Comment[]; position: SessionPosition }> {
  const prompts = { type: { eq: 'prompt' }, createdAt: { gt: new Date(since).toISOString() } };
  const { data, askedAt } = await api.request<{ sessions: Page<SessionNode>; prompts: Page<PromptNode> }>(NEWS, {
    prompts,
  });
  const isOld = ({ updatedAt }: SessionNode) => Date.parse(updatedAt) <= since;
  const sessions = await api.all(SESSIONS, {}, data.sessions, isOld);
  const comments = [
    ...sessions.filter(({ appUser }) => appUser.isMe).flatMap((session) => fromSession(session, since)),
    ...(await api.all(PROMPTS, { prompts }, data.prompts))
      .filter(({ agentSession }) => agentSession.appUser.isMe)
      .flatMap(fromPrompt),
  ];
  return {
    comments: comments.filter(({ id }) => !given.includes(id)),
    position: { since: Math.max(since, askedAt - SETTLING_MS), given: comments.map(({ id }) => id) },
  };
}

function fromSession(session: SessionNode, since: number): Comment[] {
  const { id, createdAt, dismissedAt, creator, dismissedBy } = session;
  if (dismissedAt !== null) {
    const act = { id: `${id} dismissed ${dismissedAt}`, createdAt: dismissedAt, by: dismissedBy };
    return Date.parse(dismissedAt) > since ? signalled(session, 'dismiss', act, []) : [];
  }
  if (Date.parse(createdAt) <= since) return [];
  const mention = session.sourceComment ?? session.comment;
  return signalled(session, 'open', { id, createdAt, by: creator }, toComments(mention ? [mention] : []));
}

/** A prompt that is also a comment is given as that comment, so that it is heard once whichever is read first. */
function fromPrompt({ id, createdAt, signal, promptAuthor, content, sourceComment, agentSession }: PromptNode) {
  const act = { id: `${id} signal`, createdAt, by: promptAuthor };
  if (signal === 'stop') return signalled(agentSession, 'stop', act, []);
  const issueId = agentSession.issue?.id ?? '';
  const alone = { id, issueId, parentId: null, createdAt, updatedAt: createdAt, user: promptAuthor, botActor: null };
  return signalled(agentSession, 'prompt', act, toComments([sourceComment ?? { ...alone, body: content.body }]));
}

function signalled(
  session: SessionFields,
  kind: SessionSignal['kind'],
  { id, createdAt, by }: { id: string; createdAt: string; by: Credit['user'] },
  [said]: Comment[],
): Comment[] {
  const signal: Comment = {
    id,
    issueId: session.issue?.id ?? '',
    author: toPerson({ user: by, botActor: null }) ?? { name: 'an automation', handles: [], standing: 'bot' },
    body: '',
    repliesToDrover: false,
    createdAt: Math.max(Date.parse(createdAt), said?.createdAt ?? 0),
    signal: { session: session.id, kind, words: said?.body ?? '' },
  };
  return said ? [said, signal] : [signal];
}
