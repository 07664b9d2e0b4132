import { readFileSync } from 'node:fs';
import { Refusal } from '../core/errors.ts';
import type { Issue } from '../core/issue.ts';
import type { Workflow } from '../core/settings.ts';
import { packageFile } from '../support/package-files.ts';
import type { Findings } from './findings.ts';
import type { Body } from './front-matter.ts';
import { compileTemplate, flawsIn, type StrictTemplate } from './liquid.ts';
import type { Written } from './schema.ts';

type Templates = Pick<Workflow, 'prompt' | 'branch' | 'title'>;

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

export function templatesFrom(body: Body, delivery: Written['delivery'], findings: Findings): Templates {
  const sample = issueVariable(SAMPLE_ISSUE);
  const source = body.text || readFileSync(packageFile('config/default-prompt.md'), 'utf8');
  const prompt = compileTemplate(source, { issue: sample, attempt: 1 });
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

  return {
    prompt: (issue, attempt) => render('The prompt', prompt, issue, { attempt }),
    branch: (issue, slug) => render('delivery.branch', branch, issue, { slug }),
    title: (issue, proposed) => render('delivery.title', title, issue, { title: proposed }).replace(/\s*\n\s*/g, ' '),
  };
}

function neverReads(template: StrictTemplate, variable: RegExp): boolean {
  return template.flaws.length === 0 && !template.reads.some((name) => variable.test(name));
}

function render(name: string, template: StrictTemplate, issue: Issue, others: object): string {
  try {
    return template.render({ issue: issueVariable(issue), ...others }).trim();
  } catch (cause) {
    const reason = flawsIn(cause)[0]?.message;
    const fix = 'Correct the template in the workflow file.';
    throw new Refusal(`${name} cannot be rendered for ${issue.identifier}. ${reason}`, fix, { cause });
  }
}

/** The names are Symphony's, so that a prompt written for it reads the same here. */
function issueVariable(issue: Issue) {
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
    blocked_by: issue.blockers,
    created_at: new Date(issue.createdAt).toISOString(),
    updated_at: new Date(issue.updatedAt).toISOString(),
  };
}
