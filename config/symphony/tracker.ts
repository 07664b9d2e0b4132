import { sameName } from '../../core/issue.ts';
import { howToSet, variableIn } from '../environment.ts';
import { isMap } from '../fields.ts';
import { type ChooseColumns, columnsFor, tellOfStates } from './columns.ts';
import { type Block, blockIn, type Draft, take, textOf } from './draft.ts';

/** These may stand directly under `tracker`. */
export const FLAT_KEYS = ['api_key', 'endpoint', 'project_slug', 'assignee', 'team', 'repo', 'token', 'api_url'];

/** Linear's keys, as they are used for GitHub. */
const ON_GITHUB = { api_key: 'token', endpoint: 'api_url', project_slug: 'repo' };

const USUAL_ACTIVE_STATES = ['Todo', 'In Progress'];

export function translateTracker(draft: Draft): ChooseColumns | null {
  const { data, env, findings } = draft;
  const tracker = blockIn(data, 'tracker');
  const kind = textOf(tracker.kind, env)?.toLowerCase();
  gatherProvider(tracker, kind === 'github', draft);
  if (kind === 'linear') chooseAssignee(blockIn(tracker, 'provider'), draft);
  if (kind === 'github') blockIn(tracker, 'provider').repo ??= '$GITHUB_REPO';
  const labels = namesIn(tracker, 'required_labels', draft);
  tracker.required_labels = labels;

  const states = {
    active: namesIn(tracker, 'active_states', draft),
    terminal: namesIn(tracker, 'terminal_states', draft),
  };
  if (kind === 'memory') {
    tracker.kind = 'local';
    findings.advise(['tracker', 'kind'], "Drover's built-in board takes its place.");
  }
  const isBuiltIn = tracker.kind === undefined || tracker.kind === 'local';
  if (isBuiltIn || (isMap(tracker.columns) && tracker.columns.ready)) {
    const why = `${isBuiltIn ? 'The built-in board has its own columns' : 'tracker.columns names the columns'}, so this is ignored.`;
    if (states.active.length > 0) findings.advise(['tracker', 'active_states'], why);
    if (states.terminal.length > 0) findings.advise(['tracker', 'terminal_states'], why);
    return null;
  }

  if (states.active.length === 0) states.active = kind === 'github' ? ['open'] : USUAL_ACTIVE_STATES;
  const columns = blockIn(tracker, 'columns');
  const [ready = ''] = states.active;
  columns.ready = ready;
  findings.leaveUnadvised(['tracker', 'columns']);
  if (kind === 'linear' || kind === undefined) {
    tellOfStates(states, findings);
    return (written, board) => columnsFor(states, written, board);
  }
  tellOfLabels(ready, labels, states.terminal, draft);
  return null;
}

function gatherProvider(tracker: Block, isGitHub: boolean, { findings }: Draft): void {
  const provider = blockIn(tracker, 'provider');
  const move = (from: Block, path: string[], key: string, to: string) => {
    const value = take(from, key);
    if (value === undefined) return;
    if (provider[to] != null)
      return findings.advise([...path, key], `tracker.provider.${to} is set too, so this is ignored.`);
    provider[to] = value;
    findings.moved([...path, key], ['tracker', 'provider', to]);
  };
  const renamed = new Map(isGitHub ? Object.entries(ON_GITHUB) : []);
  for (const [key, to] of renamed) move(provider, ['tracker', 'provider'], key, to);
  for (const key of FLAT_KEYS) move(tracker, ['tracker'], key, renamed.get(key) ?? key);
  for (const [key, value] of Object.entries(provider)) {
    if (typeof value === 'string') provider[key] = value.replace(/^\$\{(\w+)\}$/, '$$$1');
  }
}

/** To Symphony, an assignee whose variable is not set is none. */
function chooseAssignee(provider: Block, { env, findings }: Draft): void {
  const name = variableIn(provider.assignee ?? '$LINEAR_ASSIGNEE');
  if (name === undefined) return;
  if (provider.assignee != null && !env.has(name)) {
    findings.warn(
      ['tracker', 'provider', 'assignee'],
      `${name} is not set, so everybody's issues are taken. ${howToSet(name)}`,
    );
  }
  provider.assignee = env.get(name);
}

/** Takes out a list, or one text with commas in it. */
function namesIn(tracker: Block, key: string, { env, findings }: Draft): string[] {
  const written = take(tracker, key) ?? [];
  const isList = Array.isArray(written);
  return (isList ? written : [written]).flatMap((item: unknown) => {
    const name = variableIn(item);
    const text = textOf(item, env);
    if (name !== undefined && text === undefined) {
      findings.neededToStart(['tracker', key], `The variable ${name} is not set. ${howToSet(name)}`);
    } else if (text === undefined && (isList || typeof item !== 'string')) {
      findings.error(['tracker', key], 'Expected names, as a list or with commas between them.');
    }
    const names = isList && name === undefined ? [text] : (text?.split(',') ?? []);
    return names.flatMap((each) => each?.trim() || []);
  });
}

function tellOfLabels(ready: string, labels: string[], terminal: string[], { findings }: Draft): void {
  const path = ['tracker', 'active_states'];
  const shown = 'To show progress as labels, add "columns: { working: in-progress, review: in-review }" to tracker.';
  if (!sameName(ready, 'open')) {
    findings.advise(path, `"${ready}" is the ready column, and the other states mean nothing to Drover. ${shown}`);
  } else if (labels.length === 0) {
    findings.warn(
      path,
      'Every open issue by a member starts an agent. To choose, add "required_labels: [drover]" to tracker.',
    );
  } else {
    findings.advise(path, `An open issue starts once, when a member labels it ${labels.join(' and ')}. ${shown}`);
  }
  if (terminal.some((state) => !sameName(state, 'closed'))) {
    findings.advise(
      ['tracker', 'terminal_states'],
      'Only closing an issue finishes it, so the other states are ignored.',
    );
  }
}
