import { readFileSync } from 'node:fs';
import { Refusal } from '../core/errors.ts';
import type { Issue } from '../core/issue.ts';
import type { Workflow } from '../core/settings.ts';
import { branchName } from '../core/text/branch-name.ts';
import { packageFile } from '../support/package-files.ts';
import type { Findings } from './findings.ts';
import type { Body } from './front-matter.ts';
import { compileTemplate, flawsIn, type StrictTemplate } from './liquid.ts';
import type { Written } from './schema.ts';

type Templates = Pick<Workflow, 'prompt' | 'branch' | 'title' | 'scripts'>;

export type IssueScript = (variables: object) => string;
export type IssueScripts = { [Key in keyof ReturnType<Workflow['scripts']>]: IssueScript };

/** What a file in another format needs beside its own text. */
export interface Additions {
  /** Follows the prompt. */
  epilogue: string;
  scripts: IssueScripts;
}

const SAMPLE_ISSUE: Issue = {
  id: '1',
  identifier: 'ENG-1',
  title: 'Title',
  description: 'Description',
  url: 'https://example.com/ENG-1',
  column: 'Ready',
  closed: null,
  labels: ['bug'],
  priority: 1,
  blockers: [{ id: '2', identifier: 'ENG-2' }],
  createdAt: 0,
  updatedAt: 0,
};

export const SAMPLE_VARIABLES = { issue: issueVariable(SAMPLE_ISSUE, 'drover/eng-1-title'), attempt: 1 };

export function templatesFrom(
  body: Body,
  delivery: Written['delivery'],
  findings: Findings,
  additions?: Additions,
): Templates {
  const sample = SAMPLE_VARIABLES.issue;
  const source = body.text || readFileSync(packageFile('config/default-prompt.md'), 'utf8');
  const prompt = compileTemplate(source, SAMPLE_VARIABLES);
  const branch = compileTemplate(delivery.branch, { issue: sample, slug: 'slug' });
  const title = compileTemplate(delivery.title, { issue: sample, title: 'Title' });

  for (const { line, message } of prompt.flaws) findings.atLine('error', body.line + line - 1, message);
  for (const { message } of branch.flaws) findings.error(['delivery', 'branch'], message);
  for (const { message } of title.flaws) findings.error(['delivery', 'title'], message);
  if (neverReads(prompt, /^issue\b/)) {
    const fix = 'Add {{ issue.title }} and {{ issue.description }}.';
    findings.atLine('warning', body.line, `The prompt does not say what the issue is. ${fix}`);
  }
  if (neverReads(branch, /^issue\.(id|identifier)$/)) {
    findings.warn(['delivery', 'branch'], 'Two issues could get the same name. Add {{ issue.identifier }}.');
  }

  const naming: Pick<Workflow, 'branch'> = {
    branch: (issue, slug) => render('delivery.branch', branch, issueVariable(issue, null), { slug }),
  };
  const variableOf = (issue: Issue) => issueVariable(issue, branchName(naming, issue, 1));
  return {
    ...naming,
    prompt: (issue, attempt) =>
      `${render('The prompt', prompt, variableOf(issue), { attempt })}\n\n${additions?.epilogue ?? ''}`.trim(),
    title: (issue, proposed) =>
      render('delivery.title', title, variableOf(issue), { title: proposed }).replace(/\s*\n\s*/g, ' '),
    scripts: (issue, attempt) =>
      Object.fromEntries(
        Object.entries(additions?.scripts ?? {}).map(([key, script]) => [
          key,
          render('A hook', { render: script }, variableOf(issue), { attempt }),
        ]),
      ),
  };
}

function neverReads(template: StrictTemplate, variable: RegExp): boolean {
  return template.flaws.length === 0 && !template.reads.some((name) => variable.test(name));
}

function render(
  name: string,
  template: Pick<StrictTemplate, 'render'>,
  issue: { identifier: string },
  others: object,
): string {
  try {
    return template.render({ issue, ...others }).trim();
  } catch (cause) {
    const reason = flawsIn(cause)[0]?.message;
    const fix = 'Correct the template in the workflow file.';
    throw new Refusal(`${name} cannot be rendered for ${issue.identifier}. ${reason}`, fix, { cause });
  }
}

/** The names are Symphony's, so that a prompt written for it reads the same here. */
function issueVariable(issue: Issue, branch: string | null) {
  return {
    id: issue.id,
    identifier: issue.identifier,
    title: issue.title,
    // Liquid counts empty text as true.
    description: issue.description.trim() === '' ? null : issue.description,
    url: issue.url,
    state: issue.column,
    labels: issue.labels.map((label) => label.toLowerCase()),
    priority: issue.priority,
    branch_name: branch,
    blocked_by: issue.blockers.map((blocker) => ({ ...blocker, state: null })),
    created_at: new Date(issue.createdAt).toISOString(),
    updated_at: new Date(issue.updatedAt).toISOString(),
    assignee_id: null,
    native_ref: null,
    dispatchable: true,
  };
}
