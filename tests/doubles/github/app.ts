import { createPublicKey, generateKeyPairSync, verify } from 'node:crypto';
import { ExpiringTokens } from '../expiring-tokens.ts';
import { found, Refused } from './rest-replies.ts';

export const APP_LOGIN = 'drover-app[bot]';

const APP_ID = 4242;
const INSTALLATION_ID = 77;
const LONGEST_JWT_SECONDS = 600;

export function newPrivateKey() {
  return generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' });
}

// Making a key is slow, so tests share one, and only those that use the app pay for it.
let sharedKey = '';

/** A GitHub App, installed on the repository. */
export class App {
  id = APP_ID;
  installationId = INSTALLATION_ID;
  login = APP_LOGIN;
  tokens = new ExpiringTokens(`ghs_${APP_ID}_`, () => Date.now());

  get privateKey() {
    sharedKey ||= newPrivateKey();
    return sharedKey;
  }

  /** Whether this is a current JSON Web Token that the app's key has signed. */
  hasSigned(jwt) {
    const [header, claims, signature] = jwt.split('.');
    if (signature === undefined) return false;
    const key = createPublicKey(this.privateKey);
    if (!verify('sha256', Buffer.from(`${header}.${claims}`), key, Buffer.from(signature, 'base64url'))) return false;
    const [{ alg }, { iss, iat, exp }] = [header, claims].map((part) => JSON.parse(Buffer.from(part, 'base64url')));
    const now = Date.now() / 1000;
    return alg === 'RS256' && iss === APP_ID && iat <= now && now < exp && exp <= now + LONGEST_JWT_SECONDS;
  }
}

/** The routes that take the app's JSON Web Token, and no other. */
export const APP_HANDLERS = {
  'GET /repos/{owner}/{repo}/installation': ({ hub, params }) => {
    found(`${params.owner}/${params.repo}` === hub.settings.repo);
    return { body: { id: hub.app.installationId, app_id: APP_ID } };
  },

  'GET /orgs/{org}/installation': ({ hub, params }) => {
    found(hub.settings.repo.startsWith(`${params.org}/`));
    return { body: { id: hub.app.installationId, app_id: APP_ID } };
  },

  'POST /app/installations/{installation_id}/access_tokens': ({ hub: { app, settings }, params, body }) => {
    found(Number(params.installation_id) === app.installationId);
    if (body?.repositories?.some((name) => name !== settings.repo.split('/')[1])) {
      throw new Refused(422, 'A repository does not exist, or the installation has no access to it.');
    }
    const { token, expiresAt } = app.tokens.issue(settings.tokenLifetimeMs);
    const expires_at = new Date(expiresAt).toISOString();
    return { status: 201, body: { token, expires_at, permissions: settings.appPermissions } };
  },
};
