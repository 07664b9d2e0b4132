import { prometheusText } from '../insight/metrics.ts';
import { periodOf } from '../insight/report/period.ts';
import { overview } from '../insight/schemas/overview.ts';
import { report } from '../insight/schemas/report.ts';
import { refreshed, symphonyIssue, symphonyState } from '../insight/schemas/symphony.ts';
import { iso } from '../insight/views/parts.ts';
import { symphonyIssueOf, symphonyStateOf } from '../insight/views/symphony.ts';
import { ApiError } from './http.ts';
import type { ApiParts } from './parts.ts';
import { reportQuery } from './requests.ts';
import { type Route, route } from './route.ts';

export function monitoringRoutes(parts: ApiParts): Route[] {
  const { views, monitor, queue, clock, settings } = parts;
  return [
    route({
      id: 'getOverview',
      method: 'GET',
      path: '/api/v1/overview',
      summary: 'What needs a person, the workers and the queue, spend, rate limits, outages and errors',
      reply: overview,
      handle: views.overview,
    }),
    route({
      id: 'getReport',
      method: 'GET',
      path: '/api/v1/report',
      summary: 'Merge rates, cost, time to review and failures in a period, by repository, model and workflow version',
      query: reportQuery,
      reply: report,
      handle: async ({ query }) => views.report(periodOf(query, clock.now())),
    }),
    route({
      id: 'getMetrics',
      method: 'GET',
      path: '/metrics',
      summary: 'Metrics for Prometheus',
      reply: null,
      mediaType: 'text/plain',
      async handle({ context }) {
        const [overview, counts, polls] = await Promise.all([views.overview(), monitor.counts(), monitor.polls()]);
        const sources = [...new Set(['board', ...settings().repos.map(({ url }) => url)])];
        const { contentType, text } = await prometheusText({ overview, counts, polls, sources });
        return context.body(text, 200, { 'content-type': contentType });
      },
    }),
    route({
      id: 'refresh',
      method: 'POST',
      path: '/api/v1/refresh',
      summary: 'Poll now',
      status: 202,
      reply: refreshed,
      async handle() {
        await queue.requestPoll();
        return { queued: true, coalesced: false, requested_at: iso(clock.now()), operations: ['poll', 'reconcile'] };
      },
    }),
    route({
      id: 'getSymphonyState',
      method: 'GET',
      path: '/api/v1/state',
      summary: "What is running, in the shape of Symphony's API",
      reply: symphonyState,
      handle: async () => symphonyStateOf(parts, await views.index.all()),
    }),
    route({
      id: 'getSymphonyIssue',
      method: 'GET',
      // An identifier holds a digit, and no fixed route does.
      path: '/api/v1/:identifier{[A-Za-z._-]*[0-9][A-Za-z0-9._-]*}',
      summary: "A task, in the shape of Symphony's API",
      reply: symphonyIssue,
      async handle({ param }) {
        const known = await views.find(param);
        if (!known) throw new ApiError(404, 'issue_not_found', `There is no task for ${param}.`);
        return symphonyIssueOf(parts, known);
      },
    }),
  ];
}
