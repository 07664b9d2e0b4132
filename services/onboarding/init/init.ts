import { existsSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { isError } from '../../../config/diagnostics.ts';
import type { Environment } from '../../../config/environment.ts';
import { workflowFrom } from '../../../config/load.ts';
import { Misconfiguration, messageOf, Refusal } from '../../../core/errors.ts';
import type { BoardSetup } from '../../../core/ports/board-setup.ts';
import type { Checkouts } from '../../../core/ports/checkouts.ts';
import type { Settings } from '../../../core/settings.ts';
import { table } from '../../../core/text/table.ts';
import { shellWord } from '../../../support/terminal.ts';
import type { BoardAnswers, Given } from './answers.ts';
import { settleBoard } from './board.ts';
import type { Dialogue } from './dialogue.ts';
import { KEY_SOURCES, Keys, variablesNeeded } from './keys.ts';
import { settleRepository } from './repository.ts';
import { workflowText } from './workflow-text.ts';

const FIRST_CARD: Record<BoardAnswers['kind'], string> = {
  local: 'Open the link that it prints, and add a card to',
  linear: 'Move an issue to',
  github: 'It creates the labels. Give an issue the label',
};

export interface InitParts {
  env: NodeJS.ProcessEnv;
  dialogue: Dialogue;
  checkouts: Checkouts;
  linear(apiKey: string): BoardSetup;
}

/**
 * Writes a workflow, and returns the steps that are left to a first pull request. Every question comes before the
 * first change, so someone who leaves part-way leaves nothing behind.
 */
export async function initialise(given: Given, { env, dialogue, checkouts, linear }: InitParts): Promise<string[]> {
  const file = given.workflow;
  refuseToOverwrite(given);
  const keys = await Keys.beside(file, env, dialogue);
  const repo = await settleRepository(given, checkouts, dialogue);
  const board = await settleBoard({ given, repoUrl: repo.url, keys, dialogue, linear });
  const text = workflowText({ repo, board: board.answers, model: given.model }, keys.env);
  const needed = variablesNeeded(settingsIn(file, text, keys.env), keys.env);
  const saveKeys = await keys.complete(needed, checkouts);

  await write(given, text);
  dialogue.tell(`Wrote ${file}.`);
  const saved = await saveKeys();
  const chores = await board.carryOut();
  const missing = needed.filter((name) => !keys.env.has(name) && !saved.includes(name));
  const shadowed = saved
    .filter((name) => env[name] !== undefined)
    .map((name) => `unset ${name}   # the exported value outranks the one in ${keys.file}`);
  return [...howToSet(missing, keys.file), ...shadowed, ...chores, ...howToStart(given, board.answers)];
}

function refuseToOverwrite({ workflow, force }: Given): void {
  if (!existsSync(workflow)) return;
  if (statSync(workflow).isDirectory()) {
    throw new Misconfiguration(`${workflow} is a folder.`, 'Give --workflow the path of a file.');
  }
  if (!force) throw new Misconfiguration(`${workflow} already exists.`, 'Edit it, or add --force to replace it.');
}

/** Reads the text as `drover check` will. */
function settingsIn(file: string, workflow: string, variables: Environment): Settings {
  const env = Object.fromEntries(variables);
  const { loaded, diagnostics } = workflowFrom(file, { workflow, dotenv: '' }, { env, offline: true });
  if (loaded) return loaded.workflow.settings;
  const problems = diagnostics.filter(isError).map(({ key, message }) => (key ? `${key}: ${message}` : message));
  throw new Misconfiguration('These answers do not make a valid workflow.', 'Nothing was written.', {
    output: problems.join('\n'),
  });
}

async function write({ workflow, force }: Given, text: string): Promise<void> {
  try {
    await mkdir(dirname(workflow), { recursive: true });
    await writeFile(workflow, text, { flag: force ? 'w' : 'wx' });
  } catch (cause) {
    throw new Refusal(`${workflow} cannot be written: ${messageOf(cause)}`, 'Choose another path with --workflow.');
  }
}

function howToSet(names: string[], dotenv: string): string[] {
  if (names.length === 0) return [];
  const lines = table(names.map((name) => [name, KEY_SOURCES[name] ?? "the model's name at OPENAI_BASE_URL"]));
  return [`Export these, or set them in a git-ignored ${dotenv}:\n${lines.replace(/^ +/gm, '')}`];
}

function howToStart({ workflow, dataDir }: Given, { kind, columns }: BoardAnswers): string[] {
  const words = [...(workflow === 'WORKFLOW.md' ? [] : [workflow]), ...(dataDir ? ['--data-dir', dataDir] : [])];
  const argument = words.map((word) => ` ${shellWord(word)}`).join('');
  return [
    `drover doctor${argument}   # tries the keys, the image, setup and the checks`,
    `drover start${argument}`,
    `${FIRST_CARD[kind]} "${columns.ready}".`,
  ];
}
