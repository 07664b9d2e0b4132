import { createHmac, timingSafeEqual } from 'node:crypto';
import type { Announcement, WebhookReceiver, WebhookRequest } from '../../core/ports/webhooks.ts';

/** Where a vendor puts the HMAC-SHA256 of the body, in hexadecimal. The first header that is there counts. */
export interface Signing {
  headers: string[];
  prefix: string;
}

/** What a payload of any shape means for one source. */
export type PayloadReader = (payload: unknown) => Announcement;

/**
 * Accepts what any of the secrets has signed. A delivery's age is not checked: one that is replayed only has Drover
 * look again, and a vendor's own retry can come hours late.
 */
export function signedJsonReceiver(signing: Signing, secrets: string[], readers: PayloadReader[]): WebhookReceiver {
  return {
    objection({ headers, body }) {
      const signature = signing.headers.map((name) => headers.get(name)).find(Boolean);
      if (!signature) return `It has no ${signing.headers[0]} header. Give the webhook a secret in its settings.`;
      const given = Buffer.from(signature);
      const isSigned = secrets.some((secret) => {
        // A secret from a file often ends in a line break.
        const expected = Buffer.from(signing.prefix + createHmac('sha256', secret.trim()).update(body).digest('hex'));
        return given.length === expected.length && timingSafeEqual(given, expected);
      });
      if (isSigned) return null;
      return "Its signature is wrong. Check that `webhook_secret` is the webhook's secret, and that no proxy rewrites the body.";
    },
    read(request) {
      const payload = payloadOf(request);
      return readers.map((read) => read(payload)).filter(({ topics }) => topics.length > 0);
    },
  };
}

/** Unless it is told otherwise, GitHub sends the JSON as a field of a form. */
function payloadOf({ body }: WebhookRequest): unknown {
  const text = new TextDecoder().decode(body);
  try {
    return JSON.parse(text.startsWith('payload=') ? (new URLSearchParams(text).get('payload') ?? '') : text);
  } catch {
    return null;
  }
}
