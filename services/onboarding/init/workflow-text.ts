import { Document, isMap, isScalar, isSeq } from 'yaml';
import type { Environment } from '../../../config/environment.ts';
import { BUILT_IN_COLUMNS } from '../../../core/issue.ts';
import type { BoardAnswers, RepoAnswers } from './answers.ts';

const HEADING = `# "drover check" validates these settings, and "drover doctor" tries them.
# Keys come from the environment, or from a .env beside this file.
# To word the agent's task yourself, write a prompt below the last ---.`;

const COMMENTS: [path: (string | number)[], comment: string][] = [
  [['tracker', 'columns', 'ready'], 'Every issue in this column gets an agent.'],
  [['repos', 0, 'setup'], 'Runs in a fresh clone, without root.'],
  [['repos', 0, 'setup_inputs'], 'Setup runs again only when these change, so list all that it reads.'],
  [['repos', 0, 'checks'], 'Drover runs these itself, and opens a pull request only when they pass.'],
  [['sandbox', 'image'], 'Or the path of a Dockerfile, for whatever needs root.'],
  [['budget'], 'Work stops at these sums, in US dollars, until a person says to go on.'],
];

export interface Answers {
  board: BoardAnswers;
  repo: RepoAnswers;
  model: string | undefined;
}

export function workflowText({ board, repo, model }: Answers, env: Environment): string {
  const hasSetup = repo.setup.length > 0;
  const settings = {
    tracker: trackerOf(board),
    repos: [
      {
        url: repo.url,
        base: repo.base ?? undefined,
        setup: repo.setup.length > 1 ? repo.setup : repo.setup[0],
        setup_inputs: (hasSetup && repo.setupInputs) || undefined,
        checks: repo.checks,
      },
    ],
    sandbox: repo.image === null ? undefined : { image: repo.image },
    models: model === undefined ? undefined : { default: modelOf(model, env) },
    budget: { issue_usd: 10, day_usd: 100 },
  };
  const document = new Document(settings, { aliasDuplicateObjects: false });
  for (const section of Object.keys(settings)) Object.assign(keyAt(document, [section]) ?? {}, { spaceBefore: true });
  for (const [path, comment] of COMMENTS) Object.assign(keyAt(document, path) ?? {}, { commentBefore: ` ${comment}` });
  const inputs = document.getIn(['repos', 0, 'setup_inputs']);
  if (isSeq(inputs)) inputs.flow = true;
  return `---\n${HEADING}\n\n${document.toString({ lineWidth: 0, flowCollectionPadding: false }).trimStart()}---\n`;
}

function trackerOf(board: BoardAnswers) {
  const { kind, columns } = board;
  if (kind === 'linear') return { kind, provider: { team: board.team, endpoint: board.endpoint }, columns };
  if (kind === 'github') return { kind, provider: { repo: board.repo, api_url: board.endpoint }, columns };
  return { kind, columns: columns.ready === BUILT_IN_COLUMNS.ready ? undefined : columns };
}

function modelOf(name: string, env: Environment) {
  if (!env.has('OPENAI_BASE_URL')) return name;
  return { name, base_url: '$OPENAI_BASE_URL', api_key: env.has('OPENAI_API_KEY') ? '$OPENAI_API_KEY' : undefined };
}

function keyAt(document: Document, path: (string | number)[]) {
  const parent = document.getIn(path.slice(0, -1));
  const keys = isMap(parent) ? parent.items.map(({ key }) => key) : [];
  return keys.filter(isScalar).find(({ value }) => value === path.at(-1));
}
