import { z } from 'zod';

/*
 * The schema calls an activity's content and a plan plain JSON, and the SDK's comments give their rules. These hold
 * Drover to them, and a breach fails the test.
 */

const body = z.string().min(1).max(250_000);
const saying = (...types) => z.strictObject({ type: z.enum(types), body });
const option = z.strictObject({ value: z.string().min(1).max(256), label: z.string().max(256).optional() });
const withId = (fields) => z.strictObject({ id: z.string(), ...fields });

const activityInput = z.union([
  withId({ content: saying('thought', 'response', 'elicitation', 'error') }),
  withId({ content: z.strictObject({ type: z.literal('action'), action: z.string(), parameter: z.string() }) }),
  withId({ content: saying('response'), signal: z.literal('continue') }),
  withId({
    content: saying('elicitation'),
    signal: z.literal('select'),
    signalMetadata: z.strictObject({ options: z.array(option).min(1).max(100) }),
  }),
]);

const step = z.strictObject({
  content: z.string().min(1).max(10_000),
  status: z.enum(['pending', 'inProgress', 'completed', 'canceled']),
});
const planInput = z.array(step).min(1).max(100).nullable();

const STATUS_AFTER = { response: 'complete', elicitation: 'awaitingInput', error: 'error' };

const creditOf = (user) => ({ user, botActor: null, externalUser: null });

function addActivity(workspace, session, fields) {
  const defaults = { signal: null, promptAuthor: null, sourceComment: null, type: fields.content.type };
  const activity = workspace.record({ session, ...defaults, ...fields });
  workspace.activities.set(activity.id, activity);
  session.updatedAt = activity.createdAt;
}

function reply(workspace, { issue, comment }, user, text) {
  return issue && workspace.addComment(issue, text, { credit: creditOf(user), parentId: comment.id, byApi: false });
}

/** What the agent says to people is copied into the session's thread. */
export function publishActivity(workspace, session, input) {
  const { content, signal } = activityInput.parse(input);
  addActivity(workspace, session, input);
  session.status = (signal !== 'continue' && STATUS_AFTER[content.type]) || 'active';
  if (content.type === 'error') session.plan = null;
  if (content.type in STATUS_AFTER) reply(workspace, session, session.appUser, content.body);
}

export function setPlan(session, plan) {
  if (session.status !== 'error') session.plan = planInput.parse(plan);
}

/** What people do and see in agent sessions. `by` names a user, or is null for an automation. */
export function sessionsOf(workspace, application) {
  const userNamed = (name = 'owner') => workspace.users.find(({ displayName }) => displayName === name) ?? null;
  const issueWith = (id) => [...workspace.issues.values()].find((each) => [each.id, each.identifier].includes(id));

  function open(scope, { by, agent = 'app', issue = null, rootText, rootBy = null, sourceComment = null }) {
    const appUser = userNamed(agent);
    if (appUser === workspace.app && !application.scope.split(',').includes(scope)) {
      throw new Error(`Linear does not offer an application to people without the scope ${scope}`);
    }
    const text = rootText ?? `This thread is for an agent session with ${agent}.`;
    const comment = issue && workspace.addComment(issue, text, { credit: creditOf(rootBy), byApi: false });
    const untouched = { status: 'pending', plan: null, dismissedAt: null, dismissedBy: null };
    const session = workspace.record({ issue, appUser, creator: userNamed(by), comment, sourceComment, ...untouched });
    workspace.sessions.set(session.id, session);
    if (appUser === workspace.app) workspace.onEvent('AgentSessionEvent', 'created', session);
    return session.id;
  }

  function send(id, text, { by, isComment, signal = null }) {
    const session = workspace.sessions.get(id);
    const promptAuthor = userNamed(by);
    const sourceComment = isComment ? reply(workspace, session, promptAuthor, text) : null;
    addActivity(workspace, session, { content: { type: 'prompt', body: text }, promptAuthor, sourceComment, signal });
    session.status = signal === 'stop' ? 'stopping' : 'pending';
    workspace.onEvent('AgentSessionEvent', 'prompted', session);
  }

  return {
    /** These return the session's id. `agent` is the user of another application, and no `id` means no issue. */
    delegate(id, options = {}) {
      const issue = issueWith(id);
      workspace.changeIssue(issue, {}, creditOf(userNamed(options.by)));
      return open('app:assignable', { ...options, issue });
    },
    mention(id, text, { parent, ...options } = {}) {
      const [issue, author] = [issueWith(id), userNamed(options.by)];
      if (!parent) return open('app:mentionable', { ...options, issue, rootText: text, rootBy: author });
      const fields = { credit: creditOf(author), parentId: parent, byApi: false };
      return open('app:mentionable', { ...options, issue, sourceComment: workspace.addComment(issue, text, fields) });
    },
    /** Whether Linear makes a comment of every prompt is not known. */
    prompt: (id, text, options = {}) => send(id, text, { isComment: true, ...options }),
    stop: (id, options = {}) => send(id, 'Stop', { ...options, signal: 'stop' }),
    dismiss(id, { by } = {}) {
      const time = workspace.stamp();
      const fields = { dismissedAt: time, archivedAt: time, updatedAt: time, dismissedBy: userNamed(by) };
      Object.assign(workspace.sessions.get(id), fields);
    },
    /** `activities` are the agent's, oldest first. */
    session(id) {
      const session = workspace.sessions.get(id);
      const own = [...workspace.activities.values()].filter(
        (each) => each.session === session && each.type !== 'prompt',
      );
      const activities = own.map(({ content, signal, signalMetadata }) => ({ ...content, signal, ...signalMetadata }));
      return { status: session.status, plan: session.plan, activities };
    },
  };
}
