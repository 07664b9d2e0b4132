import { parseRemote } from '../../../config/settings/git-url.ts';
import { Misconfiguration } from '../../../core/errors.ts';
import type { BoardAnswers, Given } from './answers.ts';

/** The prefix keeps Drover off the issues that already have a label such as `ready`. */
const LABELS = {
  ready: 'drover:ready',
  working: 'drover:working',
  needs_input: 'drover:needs-input',
  review: 'drover:review',
  merging: 'drover:merging',
};

/** The issues of the repository at `url`, or null unless that is on github.com or on the server at `--endpoint`. */
export function githubIssuesOf(url: string, { endpoint, ready }: Given): BoardAnswers | null {
  const remote = parseRemote(url, '.');
  if ('problem' in remote || remote.repo === null || (remote.host !== 'github.com' && !endpoint)) return null;
  return { kind: 'github', repo: remote.repo, endpoint, columns: { ...LABELS, ready: ready ?? LABELS.ready } };
}

export function notOnGitHub(): Misconfiguration {
  return new Misconfiguration(
    'GitHub Issues needs a repository on GitHub.',
    'Give its URL to --repo. For an Enterprise Server, also give https://HOST/api/v3 to --endpoint.',
  );
}
