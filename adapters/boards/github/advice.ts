import type { Advice } from '../../github/failures.ts';

export const ISSUES_ADVICE: Advice = {
  token:
    "Set `tracker.provider.token` to a valid token that can write to the repository's issues. With `app_id`, give the app that permission.",
  repository:
    'Check `repo` and `api_url` under `tracker.provider`. If they are right, give the token or the app access to it.',
  repositoryKey: '`tracker.provider.repo`',
};

export const PROJECT_ADVICE: Advice = {
  token:
    "Set `tracker.provider.token` to a valid token that can write to the project and to its repositories' issues: a classic one needs the scopes `project` and `repo`. With `app_id`, give the app those permissions.",
  repository: 'Give the token or the app under `tracker.provider` access to it.',
  repositoryKey: 'the repository of the item',
};
