import { createPrivateKey, type KeyObject, sign } from 'node:crypto';
import { Misconfiguration } from '../../core/errors.ts';
import { keyText } from '../credentials/key-text.ts';

/** GitHub allows ten minutes. Half on each side of now lets this machine's clock be wrong in either direction. */
const LEEWAY_SECONDS = 300;

/** The JSON Web Token with which an app asks for its installations' tokens. `keyName` is for errors. */
export function signAsApp(appId: string, privateKey: string, keyName: string): string {
  const now = Math.floor(Date.now() / 1000);
  // An app is known by its number or by its client id, and older servers take the number only as a number.
  const claims = { iss: Number(appId) || appId, iat: now - LEEWAY_SECONDS, exp: now + LEEWAY_SECONDS };
  const content = [{ alg: 'RS256', typ: 'JWT' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${content}.${sign('sha256', Buffer.from(content), readKey(privateKey, keyName)).toString('base64url')}`;
}

function readKey(written: string, name: string): KeyObject {
  const key = parsePem(keyText(written));
  if (key?.asymmetricKeyType === 'rsa') return key;
  throw new Misconfiguration(
    `${name} is not an RSA private key.`,
    "Give the whole text of the app's .pem file, not its path. In a .env, put it in quotes or on one line.",
  );
}

function parsePem(pem: string): KeyObject | undefined {
  try {
    return createPrivateKey(pem);
  } catch {
    return undefined;
  }
}
