import { forgeReader, GITEA_SIGNING, GITHUB_SIGNING, issuesReader } from '../../adapters/webhooks/hosted-repos.ts';
import { LINEAR_SIGNING, linearReader } from '../../adapters/webhooks/linear.ts';
import { signedJsonReceiver } from '../../adapters/webhooks/signed-json.ts';
import type { WebhookReceiver } from '../../core/ports/webhooks.ts';
import type { Secrets, Settings } from '../../core/settings.ts';

const SIGNINGS = { linear: LINEAR_SIGNING, github: GITHUB_SIGNING, gitea: GITEA_SIGNING };

function sourcesIn({ tracker, repos }: Settings) {
  const forges = repos.flatMap(({ url, forge }) =>
    forge.kind === 'local' ? [] : { vendor: forge.kind, secret: forge.webhookSecret, read: forgeReader(url, forge) },
  );
  if (tracker.kind === 'local') return forges;
  const vendor = tracker.kind === 'github_project' ? 'github' : tracker.kind;
  const read = tracker.kind === 'linear' ? linearReader(tracker) : issuesReader(tracker);
  return [{ vendor, secret: tracker.webhookSecret, read }, ...forges];
}

/**
 * By the `kind` in their address, for the vendors that have a secret. One webhook can serve a board and a forge, so any
 * of a vendor's secrets will do for all of its sources. Throws if a secret is not set.
 */
export function webhookReceivers(settings: Settings, secrets: Secrets): Map<string, WebhookReceiver> {
  const receivers = new Map<string, WebhookReceiver>();
  for (const [kind, signing] of Object.entries(SIGNINGS)) {
    const sources = sourcesIn(settings).filter(({ vendor }) => vendor === kind);
    const keys = sources.flatMap(({ secret }) => (secret ? secrets.require(secret) : []));
    const readers = sources.map(({ read }) => read);
    if (keys.length > 0) receivers.set(kind, signedJsonReceiver(signing, keys, readers));
  }
  return receivers;
}
