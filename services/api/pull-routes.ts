import { Hono } from 'hono';
import type { LocalPullRequest } from '../../core/ports/forge.ts';
import { notFound } from './http.ts';
import type { ApiParts } from './parts.ts';

function pullView({ headSha, reviews, ...pull }: LocalPullRequest) {
  const reviewViews = reviews.map((review) => ({
    id: review.id,
    body: review.body,
    ...(review.kind === 'review' && { verdict: review.verdict, comments: review.comments }),
  }));
  return { ...pull, head_sha: headSha, reviews: reviewViews };
}

/** Where the link to a pull request of the local forge leads. */
export function pullRoutes({ workflow, localForge }: ApiParts): Hono {
  return new Hono().get('/:number{[0-9]{1,9}}', async (context) => {
    const number = Number(context.req.param('number'));
    for (const { url } of workflow.current.settings.repos) {
      const pull = await localForge(url)?.read(number);
      if (pull) return context.json(pullView(pull));
    }
    return notFound(`pull request ${number} on the local forge`);
  });
}
