import { workflowFrom } from '../../../config/load.ts';

/** `DROVER_TEST_SEED` tries other cases, and `DROVER_TEST_SCALE` that many times more (add `--testTimeout 0`). */
export function seeded(numRuns) {
  const { DROVER_TEST_SEED = 20260101, DROVER_TEST_SCALE = 1 } = process.env;
  return { seed: Number(DROVER_TEST_SEED), numRuns: numRuns * Number(DROVER_TEST_SCALE) };
}

export const ADA = { name: 'Ada', handles: ['ada'], standing: 'member' };
export const BOB = { name: 'Bob', handles: ['bob'], standing: 'member' };
export const BOT = { name: 'Bot', handles: ['bot'], standing: 'bot' };
export const STRANGER = { name: 'Stranger', handles: ['stranger'], standing: 'outsider' };

export const ISSUE = {
  id: 'id-1',
  identifier: 'ENG-1',
  title: 'Fix the login',
  description: 'It fails.',
  url: 'https://board.example/ENG-1',
  column: 'Backlog',
  closed: null,
  labels: [],
  priority: null,
  blockers: [],
  createdAt: 0,
  updatedAt: 0,
};

const FRONT_MATTER = {
  repos: [{ url: '/srv/app.git', checks: ['npm test'] }],
  models: { default: { name: 'large-1' }, small: { name: 'small-1' } },
  notify: { url: 'https://chat.example/hook' },
};

const workflows = new Map();

/** The real workflow for this front matter. `columns` replaces the built-in board's. */
export function workflowWith({ columns, ...frontMatter } = {}) {
  const text = `---\n${JSON.stringify({ ...FRONT_MATTER, ...frontMatter })}\n---\n`;
  if (!workflows.has(text)) {
    const options = { env: { OPENAI_API_KEY: 'key' } };
    const { loaded, diagnostics } = workflowFrom('WORKFLOW.md', { workflow: text, dotenv: '' }, options);
    if (!loaded) throw new Error(JSON.stringify(diagnostics));
    workflows.set(text, loaded.workflow);
  }
  const workflow = workflows.get(text);
  const { settings } = workflow;
  return columns ? { ...workflow, settings: { ...settings, tracker: { ...settings.tracker, columns } } } : workflow;
}
