import type { Activity, Sessions } from '../../../core/ports/sessions.ts';
import type { PlanStep } from '../../../core/run/outcome.ts';
import { clip } from '../../../core/text/markdown.ts';
import { type LinearApi, Rejection } from './api.ts';
import { ownId } from './own-ids.ts';

const CREATE = `
  mutation CreateActivity($input: AgentActivityCreateInput!) { agentActivityCreate(input: $input) { success } }`;

const EXISTS =
  'query ActivityExists($id: ID!) { agentActivities(filter: { id: { eq: $id } }, first: 1) { nodes { id } } }';

const SET_PLAN = `
  mutation SetPlan($id: String!, $plan: JSONObject) { agentSessionUpdate(id: $id, input: { plan: $plan }) { success } }`;

const LONGEST_BODY = 60_000;
const LONGEST_STEP = 5_000;
const MOST_STEPS = 100;

const STATUSES = { pending: 'pending', in_progress: 'inProgress', done: 'completed' } as const;

/** Shows activities in Linear's agent sessions. Their ids follow from their keys, so a repeated one collides. */
export class SessionWriter implements Sessions {
  readonly #api: LinearApi;

  constructor(api: LinearApi) {
    this.#api = api;
  }

  async ensureActivity(session: string, key: string, activity: Activity): Promise<void> {
    if (activity.kind === 'plan') {
      await this.#api.request(SET_PLAN, { id: session, plan: planOf(activity.steps) });
      return;
    }
    const id = ownId('activity', session, key);
    try {
      await this.#api.request(CREATE, { input: { id, agentSessionId: session, ...inputOf(activity) } });
    } catch (error) {
      // Looked up whatever the reason, so that this does not hang on how Linear words a duplicate.
      if (!(error instanceof Rejection && (await this.#exists(id)))) throw error;
    }
  }

  async #exists(id: string): Promise<boolean> {
    const { data } = await this.#api.request<{ agentActivities: { nodes: unknown[] } }>(EXISTS, { id });
    return data.agentActivities.nodes.length > 0;
  }
}

function inputOf(activity: Exclude<Activity, { kind: 'plan' }>): object {
  if (activity.kind === 'action')
    return { content: { type: 'action', action: activity.name, parameter: activity.subject } };
  const saying = (type: string) => ({ content: { type, body: clip(activity.text, LONGEST_BODY) } });
  switch (activity.kind) {
    case 'progress':
      return saying('thought');
    case 'notice':
      return { ...saying('response'), signal: 'continue' };
    case 'question': {
      const options = activity.choices.map(({ label, reply }) => ({ label, value: reply }));
      return { ...saying('elicitation'), ...(options.length > 0 && { signal: 'select', signalMetadata: { options } }) };
    }
    case 'result':
      return saying('response');
    case 'failure':
      return saying('error');
  }
}

/** Linear takes no empty list, and no empty step. */
function planOf(steps: readonly PlanStep[]): object[] | null {
  const entries = steps
    .filter(({ text }) => text !== '')
    .slice(0, MOST_STEPS)
    .map(({ text, status }) => ({ content: clip(text, LONGEST_STEP), status: STATUSES[status] }));
  return entries.length > 0 ? entries : null;
}
