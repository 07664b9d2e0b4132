import { z } from 'zod';
import { Misconfiguration, Outage } from '../../../core/errors.ts';
import type { RateBudget } from '../../../core/ports/rate-budget.ts';
import type { Grant } from '../../credentials/renewed-token.ts';
import { backOff, DEADLINE_MS, insistOnHttps, SERVICE, silence, wrongEndpoint } from './transport.ts';

export interface OAuthClient {
  /** The GraphQL endpoint. Tokens come from `oauth/token` beside it. */
  endpoint: string;
  clientId: string;
  clientSecret: string;
  agentSessions?: true;
  rateBudget: RateBudget;
}

/** Every process must ask for the same scopes: asking for others revokes all of the application's tokens. */
const SCOPES = 'read,write';
const AGENT_SCOPES = `${SCOPES},app:assignable,app:mentionable`;

const granted = z.object({ access_token: z.string().regex(/^[!-~]+$/), expires_in: z.number().positive() });
const declined = z.object({ error: z.string() });

/** Signs in as an OAuth application, by the client credentials grant. */
export async function issueLinearToken(client: OAuthClient): Promise<Grant> {
  insistOnHttps(client.endpoint);
  await client.rateBudget.admit();
  const response = await post(client);
  const { status, headers } = response;
  const body: unknown = await response.json().catch(() => undefined);

  const grant = granted.safeParse(body).data;
  if (grant) return { token: grant.access_token, lifetimeMs: grant.expires_in * 1000 };
  if (status === 429) throw await backOff(client.rateBudget, headers);

  const refusal = declined.safeParse(body).data;
  if (status === 401 || (refusal && status === 400)) {
    const reason = refusal?.error ?? `HTTP ${status}`;
    throw new Misconfiguration(
      `Linear does not accept tracker.provider.client_id with tracker.provider.client_secret (${reason}).`,
      "Copy both from the OAuth application's settings in Linear, and turn on client credentials tokens there.",
    );
  }
  if (status === 404 || status === 405 || headers.has('location')) {
    throw wrongEndpoint(`has no oauth/token beside it (HTTP ${status})`);
  }
  throw new Outage(SERVICE, `it answered HTTP ${status} with no token`);
}

async function post({ endpoint, clientId, clientSecret, agentSessions }: OAuthClient): Promise<Response> {
  const form = { grant_type: 'client_credentials', client_id: clientId, client_secret: clientSecret.trim() };
  try {
    return await fetch(new URL('oauth/token', endpoint), {
      method: 'POST',
      body: new URLSearchParams({ ...form, scope: agentSessions ? AGENT_SCOPES : SCOPES }),
      // Following a redirect would hand the form to whichever host it names.
      redirect: 'manual',
      signal: AbortSignal.timeout(DEADLINE_MS),
    });
  } catch (error) {
    throw silence(error);
  }
}
