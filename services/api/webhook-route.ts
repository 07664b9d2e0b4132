import { z } from 'zod';
import { ApiError, bodyBytes } from './http.ts';
import type { WebhookParts } from './parts.ts';
import { type Route, route } from './route.ts';

/** A push of many commits makes the largest payloads. */
const LARGEST_BODY_MIB = 5;
const COMPLAINT_GAP_MS = 60_000;

/** The signature is the credential, so it needs no token, and answers to whatever name a tunnel gives it. */
export function webhookRoute({ webhookReceiver, queue, storeOutage, clock, log }: WebhookParts): Route {
  const complainedAt = new Map<string, number>();
  /** Anyone can call this route, so the log gets a line a minute for each kind, with none of the caller's words. */
  function refuse(kind: string, error: ApiError): never {
    if (clock.now() - (complainedAt.get(kind) ?? 0) >= COMPLAINT_GAP_MS) {
      complainedAt.set(kind, clock.now());
      log.warn({}, `A delivery to /webhooks/${kind} was refused. ${error.message}`);
    }
    throw error;
  }

  return route({
    id: 'receiveWebhook',
    method: 'POST',
    path: '/webhooks/:kind{(?:linear|github|gitea)}',
    summary:
      "Takes a webhook in its vendor's format, signed with `webhook_secret`, and has Drover look at what it names",
    isOpen: true,
    reply: z.object({ ok: z.boolean() }),
    async handle({ param: kind, context }) {
      const receiver = webhookReceiver(kind);
      if (!receiver) {
        const message = `The workflow has no \`webhook_secret\` for a board or a forge on ${kind}.`;
        refuse(kind, new ApiError(404, 'not_found', message));
      }
      const request = { headers: context.req.raw.headers, body: await bodyBytes(context, LARGEST_BODY_MIB) };
      const objection = receiver.objection(request);
      if (objection) refuse(kind, new ApiError(403, 'bad_signature', objection));

      const outage = storeOutage();
      if (outage) throw outage;
      // The answer does not wait for Redis. If this is lost, polling finds the change.
      for (const announcement of receiver.read(request)) queue.requestPoll(announcement).catch(() => {});
      return { ok: true };
    },
  });
}
