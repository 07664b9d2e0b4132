import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { approvalId } from '../../core/task/task.ts';
import { COMMAND_NAMES, commandOf } from '../../core/text/commands.ts';
import { STALE_APPROVAL_NOTICE } from '../../core/text/notices.ts';
import { conversation, taskPage, taskView } from '../insight/schemas/task.ts';
import type { KnownTask } from '../insight/views/parts.ts';
import type { Views } from '../insight/views/views.ts';
import { ApiError, notFound } from './http.ts';
import type { ApiParts } from './parts.ts';
import { command, taskQuery } from './requests.ts';
import { type Route, route } from './route.ts';

export async function requireTask(views: Views, identifier: string): Promise<KnownTask> {
  return (await views.find(identifier)) ?? notFound(`task for ${identifier}. An issue gets one in the ready column`);
}

export function taskRoutes({ views, tasks, queue }: ApiParts): Route[] {
  return [
    route({
      id: 'listTasks',
      method: 'GET',
      path: '/api/v1/tasks',
      summary: 'Tasks, newest first',
      query: taskQuery,
      reply: taskPage,
      handle: ({ query }) => views.tasks(query.cursor ?? null, query.limit),
    }),
    route({
      id: 'getTask',
      method: 'GET',
      path: '/api/v1/tasks/:identifier',
      summary: 'A task, with its plan, its runs and what it waits for',
      reply: taskView,
      handle: async ({ param }) => views.task(await requireTask(views, param)),
    }),
    route({
      id: 'getConversation',
      method: 'GET',
      path: '/api/v1/tasks/:identifier/conversation',
      summary: 'What people and Drover have said',
      reply: conversation,
      handle: async ({ param }) => views.conversation(await requireTask(views, param)),
    }),
    route({
      id: 'sendCommand',
      method: 'POST',
      path: '/api/v1/tasks/:identifier/commands',
      summary: `Give a command, as in a comment: ${COMMAND_NAMES.join(', ')}`,
      body: command,
      status: 202,
      reply: z.object({ accepted: z.boolean() }),
      async handle({ param, body }) {
        const { issue, task } = await requireTask(views, param);
        const parsed = commandOf(body.command, String(body.argument ?? ''));
        if (!parsed) {
          const message = `The commands are ${COMMAND_NAMES.join(', ')}. Only budget (dollars) and model (a name) take an argument.`;
          throw new ApiError(400, 'invalid_request', message);
        }
        const { approval } = body;
        if (approval !== undefined && approval !== approvalId(task)) {
          throw new ApiError(409, 'approval_changed', STALE_APPROVAL_NOTICE);
        }
        await tasks.observe(issue.id, { said: [{ source: 'api', id: randomUUID(), command: parsed, approval }] });
        await queue.wake(issue.id);
        return { accepted: true };
      },
    }),
  ];
}
