import { isAgentFailure } from '../../../core/eval/result.ts';
import type { SetbackCause } from '../../../core/task/history.ts';

export const MEANINGS: Record<SetbackCause, string> = {
  bad_settings: 'The workflow or the labels could not be used',
  clone_failed: 'The repository could not be cloned',
  sandbox_failed: 'The sandbox failed',
  setup_failed: 'Setup failed',
  hook_failed: 'A hook failed',
  model_failed: "The model's provider refused",
  agent_failed: "The agent's program failed",
  agent_stalled: 'The agent stalled',
  step_limit: 'The run had too many steps',
  time_limit: 'The run took too long',
  checks_failed: 'The checks failed after every repair',
  work_rejected: 'The work broke a rule',
  push_failed: 'The push was refused',
  pull_request_failed: 'The pull request could not be opened',
  internal_error: 'Drover itself failed',
  budget: "The issue's budget was spent",
  no_changes: 'The agent changed nothing',
  round_limit: 'CI or a conflict outlasted the rounds',
};

export function isAgents(cause: SetbackCause): boolean {
  return cause === 'budget' || cause === 'no_changes' || cause === 'round_limit' || isAgentFailure(cause);
}
