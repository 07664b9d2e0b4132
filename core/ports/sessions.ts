import type { PlanStep } from '../run/outcome.ts';

/*
 * Some boards have a panel in which a person works with an agent. A session is one conversation there, about one issue.
 * What people say in it comes as comments, and what they do in it as signals.
 */

export interface SessionSignal {
  session: string;
  /** A session is opened by a delegation or a mention. One that is dismissed takes no more activities. */
  kind: 'open' | 'prompt' | 'stop' | 'dismiss';
  /** What was said with it. The agent hears that as a comment of its own, which comes first. */
  words: string;
}

/** Something for a session to show. `text` is Markdown. */
export type Activity =
  | { kind: 'progress'; text: string }
  | { kind: 'action'; name: string; subject: string }
  /** It replaces the one before. */
  | { kind: 'plan'; steps: PlanStep[] }
  /** A person should read it, and the work goes on. */
  | { kind: 'notice'; text: string }
  /** These end the agent's turn. Picking a choice sends its `reply`. */
  | { kind: 'question'; text: string; choices: { label: string; reply: string }[] }
  | { kind: 'result' | 'failure'; text: string };

export interface Sessions {
  /** Shows it once for each key. Throws an `Outage`, or a `Refusal` if the session takes no more. */
  ensureActivity(session: string, key: string, activity: Activity): Promise<void>;
}
