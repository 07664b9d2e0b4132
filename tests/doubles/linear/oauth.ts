import { randomBytes } from 'node:crypto';
import { ExpiringTokens } from '../expiring-tokens.ts';

/** An OAuth application that may use the client credentials grant. Its tokens act as the user `app`. */
export class OAuthApplication {
  clientId = randomBytes(16).toString('hex');
  clientSecret = randomBytes(16).toString('hex');

  /** Of its tokens. Asking for another revokes them. */
  scope = '';

  constructor(workspace) {
    this.tokens = new ExpiringTokens('lin_oauth_', () => workspace.now());
    this.lifetimeMs = workspace.options.tokenLifetimeMs;
  }

  /** Answers a form that was posted to the token endpoint. */
  answer(form) {
    const { grant_type, client_id, client_secret, scope = '' } = Object.fromEntries(new URLSearchParams(form));
    if (grant_type !== 'client_credentials') return declined('unsupported_grant_type');
    if (client_id !== this.clientId || client_secret !== this.clientSecret) return declined('invalid_client');
    if (!scope.split(',').includes('write')) return declined('invalid_scope');
    if (scope !== this.scope) this.tokens.expireAll();
    this.scope = scope;
    const { token } = this.tokens.issue(this.lifetimeMs);
    return {
      status: 200,
      body: { access_token: token, token_type: 'Bearer', expires_in: this.lifetimeMs / 1000, scope },
    };
  }

  accepts(authorization) {
    return this.tokens.valid.some((token) => authorization === `Bearer ${token}`);
  }
}

function declined(error) {
  return { status: 400, body: { error } };
}
