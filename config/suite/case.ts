import { createHash } from 'node:crypto';
import { basename, join, resolve } from 'node:path';
import type { z } from 'zod';
import type { CaseStart, EvalCase } from '../../core/eval/case.ts';
import type { PlainFile } from '../../core/ports/git.ts';
import { digest } from '../../support/digest.ts';
import { type Diagnostic, isError } from '../diagnostics.ts';
import { block, list, text } from '../fields.ts';
import { Findings } from '../findings.ts';
import { splitWorkflow } from '../front-matter.ts';
import { checkList, minutes, script } from '../schema.ts';
import { parseRemote } from '../settings/git-url.ts';
import { checksOf } from '../settings/repos.ts';
import { explain, readText } from '../sources.ts';
import { validate } from '../validate.ts';
import { CaseFiles } from './case-files.ts';

/** The names in a case's folder. */
export const LAYOUT = { text: 'CASE.md', repo: 'repo', hidden: 'hidden', solution: 'solution.patch' } as const;

/** An id becomes part of file names, URLs and other tools' records. */
export const CASE_ID = /^\w[\w.-]{0,99}$/;

const commitId = text
  .toLowerCase()
  .regex(/^[0-9a-f]{40}$/, 'Expected all 40 characters of a commit\'s id, which "git rev-parse NAME" prints.');

/** No field reads a variable, so a case means the same on every machine. */
const schema = block({
  repo: text.optional(),
  commit: commitId.optional(),
  setup: script.optional(),
  setup_inputs: list(text).optional(),
  checks: checkList(minutes),
});

export interface CaseResult {
  diagnostics: Diagnostic[];
  /** Null if any diagnostic is an error. */
  evalCase: EvalCase | null;
}

/** Reads one case's folder. Whatever is wrong with it is a diagnostic, and is not thrown. */
export async function loadCase(folder: string): Promise<CaseResult> {
  const file = join(folder, LAYOUT.text);
  const id = basename(resolve(folder));
  if (!CASE_ID.test(id)) {
    return failure(folder, "A folder's name is its case's id. Rename it with up to 100 letters, digits, - _ or dots.");
  }
  const source = await readText(file).catch((error: unknown) => ({ error }));
  if (typeof source !== 'string') return failure(file, explain(source.error));

  const { frontMatter, body } = splitWorkflow(source);
  const findings = new Findings(file, frontMatter, false);
  const written = validate(frontMatter.data, schema, findings);
  const files = new CaseFiles(folder);
  const ownFiles = await files.tree(LAYOUT.repo);
  const hidden = (await files.tree(LAYOUT.hidden)) ?? [];
  const solution = await files.patch(LAYOUT.solution);

  const start = startOf(written, ownFiles, folder, findings);
  const checks = checksOf(written, [], findings);
  if (written.checks.length === 0) {
    findings.missing(['checks'], 'Nothing tells success. Add "checks: [COMMAND]" between two lines of --- at the top.');
  }
  if (body.text === '' && frontMatter.flaws.length === 0) {
    findings.atLine('error', body.line, 'There is no instruction. Write it below the second line of ---.');
  }

  const diagnostics = [...findings.inLineOrder(), ...files.diagnostics];
  if (!start || diagnostics.some(isError)) return { diagnostics, evalCase: null };
  const setup = { setup: written.setup ?? null, setupInputs: written.setup_inputs ?? null };
  const content = { instruction: body.text, start, ...setup, checks, hidden };
  return { diagnostics, evalCase: { id, hash: hashOf(content), ...content, solution } };
}

function startOf(
  { repo, commit }: z.output<typeof schema>,
  files: PlainFile[] | null,
  folder: string,
  findings: Findings,
): CaseStart | undefined {
  if (files !== null) {
    if ((repo ?? commit) === undefined) return { files };
    const message = 'The case also has a repo/ folder. Remove either that, or "repo" and "commit".';
    findings.error([repo === undefined ? 'commit' : 'repo'], message);
    return undefined;
  }
  if (repo === undefined) {
    findings.missing(['repo'], 'Give the git URL or the path of the repository, or put its files in a repo/ folder.');
    return undefined;
  }
  if (commit === undefined) findings.missing(['commit'], 'Give the id of the commit that the work starts from.');
  const remote = parseRemote(repo, resolve(folder));
  if ('problem' in remote) {
    findings.error(['repo'], remote.problem);
  } else if (remote.withLogin) {
    findings.error(['repo'], "Take the login out of this URL. It comes from the workflow's entry for the repository.");
  } else if (commit !== undefined) {
    return { url: remote.url, commit };
  }
  return undefined;
}

/** A commit's id stands for its content, wherever the repository is. */
function hashOf({
  instruction,
  start,
  setup,
  setupInputs,
  checks,
  hidden,
}: Omit<EvalCase, 'id' | 'hash' | 'solution'>) {
  const names = (files: PlainFile[]) =>
    files.map(({ path, mode, content }) => [path, mode, createHash('sha256').update(content).digest('hex')]);
  const origin = 'files' in start ? names(start.files) : start.commit;
  return digest([instruction, origin, setup, setupInputs, checks, names(hidden)]);
}

function failure(file: string, message: string): CaseResult {
  return { diagnostics: [{ severity: 'error', file, line: null, key: null, message }], evalCase: null };
}
