import { randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { z } from 'zod';
import type { StoredTask } from '../../core/ports/store.ts';
import { verificationOf } from '../../core/run/outcome.ts';
import type { Settings } from '../../core/settings.ts';
import type { Task } from '../../core/task/task.ts';
import { COMMAND_NAMES, commandOf } from '../../core/text/commands.ts';
import { standingOf } from '../../core/text/standing.ts';
import { ApiError, jsonBody, notFound, validated } from './http.ts';
import type { ApiParts } from './parts.ts';

const page = z.object({
  cursor: z.coerce.number().int().min(0).optional(),
  limit: z.coerce.number().int().min(1).max(1000).default(200),
});

const command = z.strictObject({ command: z.string(), argument: z.union([z.string(), z.number()]).nullish() });

const review = z.strictObject({
  verdict: z.enum(['approve', 'request_changes']),
  body: z.string().default(''),
  comments: z
    .array(z.strictObject({ path: z.string().min(1), line: z.int().min(1), body: z.string().min(1) }))
    .default([]),
});

type Decided = StoredTask & { task: Task };

function isDecided(stored: StoredTask | null): stored is Decided {
  return stored?.task != null;
}

function taskView(stored: Decided, settings: Settings) {
  const { task, issue, usage } = stored;
  const { code, reason } = standingOf(task, stored, settings);
  const { pull, evidence = null, branch = null } = task.work ?? {};
  return {
    identifier: issue.identifier,
    phase: task.state.phase,
    reason,
    reason_code: code,
    branch,
    pull_request: pull ? { url: pull.url, state: pull.state, head_sha: pull.headSha } : null,
    verification: pull ? verificationOf(evidence, pull.headSha) : null,
    usage: { input_tokens: usage.inputTokens, output_tokens: usage.outputTokens, usd: usage.usd },
    runs: task.runs.map((id) => ({ id })),
  };
}

export function taskRoutes({ workflow, tasks, queue, localForge }: ApiParts): Hono {
  async function load(identifier: string): Promise<Decided> {
    const id = await tasks.idOf(identifier);
    const stored = id === null ? null : await tasks.load(id);
    return isDecided(stored) ? stored : notFound(`task for ${identifier}. An issue gets one in the ready column`);
  }

  return new Hono()
    .get('/', async (context) => {
      const { cursor, limit } = validated(page, context.req.query());
      const { ids, next } = await tasks.list(cursor ?? null, limit);
      const stored = await Promise.all(ids.map((id) => tasks.load(id)));
      return context.json({
        tasks: stored.filter(isDecided).map((each) => taskView(each, workflow.current.settings)),
        next,
      });
    })
    .get('/:identifier', async (context) => {
      return context.json(taskView(await load(context.req.param('identifier')), workflow.current.settings));
    })
    .post('/:identifier/commands', async (context) => {
      const { issue } = await load(context.req.param('identifier'));
      const body = await jsonBody(context, command);
      const parsed = commandOf(body.command, String(body.argument ?? ''));
      if (!parsed) {
        const message = `The commands are ${COMMAND_NAMES.join(', ')}. Only budget (dollars) and model (a name) take an argument.`;
        throw new ApiError(400, 'invalid_request', message);
      }
      await tasks.observe(issue.id, { said: [{ source: 'api', id: randomUUID(), command: parsed }] });
      await queue.wake(issue.id);
      return context.json({ accepted: true }, 202);
    })
    .post('/:identifier/reviews', async (context) => {
      const { task, issue } = await load(context.req.param('identifier'));
      const body = await jsonBody(context, review);
      if (!task.work?.pull) throw new ApiError(409, 'no_pull_request', `${issue.identifier} has no pull request yet.`);
      const forge = localForge(task.work.repoUrl);
      if (!forge) throw new ApiError(409, 'remote_forge', `Review this pull request at ${task.work.pull.url}.`);
      const { id } = await forge.submitReview(task.work.pull.number, body);
      await queue.requestPoll();
      return context.json({ id }, 201);
    });
}
