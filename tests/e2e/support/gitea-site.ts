import { BUILT_IN_COLUMNS } from '../../../core/issue.ts';
import { browserOf } from '../../support/gitea-clients.ts';
import { createGiteaRepository, giteaIssues, giteaPulls } from '../../support/gitea-repository.ts';

/** A site, as in sites.ts, where the real Gitea of `useGitea` is both board and forge. `provider` adds to its keys. */
export function giteaSite(gitea, provider = {}) {
  return async ({ repository, api }) => {
    const hosted = await createGiteaRepository(gitea);
    const { as, repo, cloneUrl } = hosted;
    const [issues, pulls] = [giteaIssues(hosted), giteaPulls(hosted)];
    hosted.host(repository);
    const numberOf = async (identifier) =>
      Number((await api('GET', `/tasks/${identifier}`)).pull_request.url.split('/').at(-1));
    return {
      hosted,
      settings: {
        tracker: { kind: 'gitea', provider: { repo, api_url: gitea.apiUrl, ...provider }, columns: BUILT_IN_COLUMNS },
        repo: { url: cloneUrl },
      },
      env: { GITEA_TOKEN: gitea.token },
      file: async (fields) => (await issues.create(fields)).identifier,
      move: issues.move,
      edit: issues.edit,
      comment: issues.comment,
      card: issues.card,
      async review(identifier, review) {
        const number = await numberOf(identifier);
        if (review.body) return pulls.review(number, review);
        // Only the page takes a request for changes that has no summary.
        const { commit_id } = await pulls.review(number, { ...review, verdict: 'draft', body: 'Draft' });
        const submit = await browserOf(gitea, 'reviewer');
        return submit(`/${repo}/pulls/${number}/files/reviews/submit`, { type: 'reject', content: '', commit_id });
      },
      async pull(identifier) {
        const number = await numberOf(identifier);
        const { title, body, draft, state, merged } = await as('owner')('GET', `/pulls/${number}`);
        const reviews = await as('owner')('GET', `/pulls/${number}/reviews`);
        return {
          title,
          body,
          draft,
          state: merged ? 'merged' : state,
          requestedReviewers: reviews.filter((each) => each.state === 'REQUEST_REVIEW').map(({ user }) => user.login),
          replies: (await pulls.replies(number)).map(({ thread, body }) => ({ inThread: thread !== null, body })),
        };
      },
      failCi: (sha, { name, error }) =>
        as('owner')('POST', `/statuses/${sha}`, { context: name, state: 'failure', description: error }),
    };
  };
}
