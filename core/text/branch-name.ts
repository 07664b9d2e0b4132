import type { Issue } from '../issue.ts';
import type { Workflow } from '../settings.ts';

const SLUG_LENGTH = 40;
const NAME_LENGTH = 150;

function withoutAccents(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '');
}

export function slugOf(title: string): string {
  const words =
    withoutAccents(title)
      .toLowerCase()
      .replace(/['’]/g, '')
      .match(/[a-z0-9]+/g) ?? [];
  const slug = words.join('-');
  return slug.length <= SLUG_LENGTH ? slug : slug.slice(0, SLUG_LENGTH + 1).replace(/-[^-]*$|.$/, '');
}

function asRefName(text: string): string {
  return withoutAccents(text)
    .slice(0, NAME_LENGTH)
    .replace(/[^\w./-]+/g, '-')
    .split('/')
    .map((part) =>
      part
        .replace(/\.{2,}/g, '.')
        .replace(/^[.-]+|[.-]+$/g, '')
        .replace(/\.lock$/i, '-lock'),
    )
    .filter(Boolean)
    .join('/');
}

/**
 * A valid git branch name, whatever the title and the pattern. It always holds the issue's identifier, so no two
 * issues share one. `number` counts the issue's branches: it gets a new one for work that follows a merge.
 */
export function branchName(workflow: Pick<Workflow, 'branch'>, issue: Issue, number: number): string {
  const render = (subject: Issue) => asRefName(workflow.branch(subject, slugOf(issue.title)));
  const name = render(issue);
  const identifier = asRefName(issue.identifier).toLowerCase();
  const naming = new RegExp(`(?<![a-z0-9])${identifier.replaceAll('.', '\\.')}(?![a-z0-9])`, 'i');
  // A title can name other issues too, so it only counts where the pattern itself puts the identifier in.
  const isNamed = naming.test(name) && name !== render({ ...issue, identifier: '' });
  return [name, !isNamed && identifier, number > 1 && `v${number}`].filter(Boolean).join('-');
}
