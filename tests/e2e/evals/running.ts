import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { writeFiles } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { finish, together, write } from '../support/model.ts';

export const SOLUTION = together(write('answer.txt', 'right\n'), finish());

/** A suite's folder. Each case is its front matter, `instruction`, and `files` under the case's folder. */
export function createSuite(cases) {
  const folder = join(scratchDir(), 'answers');
  for (const [id, { instruction = `Mend the answer of ${id}.`, files = {}, ...frontMatter }] of Object.entries(cases)) {
    writeFiles(join(folder, id), { 'CASE.md': `---\n${stringify(frontMatter)}---\n${instruction}\n`, ...files });
  }
  return folder;
}

/** A case with a repository of its own, which `SOLUTION` resolves. */
export const ANSWER_CASE = {
  checks: ['sh judge.sh'],
  files: {
    'repo/answer.txt': 'unknown\n',
    'repo/test/answer.test.js': "const { test } = require('node:test');\ntest('has an answer', () => {});\n",
    'hidden/judge.sh': 'grep -x right answer.txt\n',
  },
};

export const caseOf = (request) => /Mend the answer of (\S+)\./.exec(request.messages[0].text)[1];
export const repliesIn = (request) => request.messages.filter(({ role }) => role === 'assistant').length;

/** Settings for more models on the world's scripted provider, each called by its key. */
export function modelsNamed(world, names, more = { price: { input: 1, output: 5 } }) {
  const model = (name) => ({ name, base_url: world.model.url, api_key: '$MODEL_KEY', ...more });
  return Object.fromEntries(names.map((name) => [name, model(name)]));
}

export const variants = (...names) => names.flatMap((name) => ['--variant', `model:${name}`]);

export function outputIn(folder = scratchDir()) {
  const text = (path) => readFileSync(join(folder, path), 'utf8');
  const results = () => JSON.parse(text('results.json'));
  return {
    folder,
    text,
    results,
    /** By `variant/case/number`. */
    verdicts: () =>
      Object.fromEntries(
        results().trials.map((trial) => [
          `${trial.variant}/${trial.case}/${trial.number}`,
          `${trial.verdict.kind} ${trial.verdict.cause}`,
        ]),
      ),
  };
}
