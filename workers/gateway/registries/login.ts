import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import { type Duplex, Transform } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';
import { Misconfiguration } from '../../../core/errors.ts';
import type { Registry, Secrets } from '../../../core/settings.ts';
import { Declined } from '../declined.ts';

/** With any other header, such as `X-HTTP-Method-Override`, a request might not be the read that it seems. */
const READING_HEADER = /^(accept|accept-language|user-agent|cache-control|range|if-[a-z-]+)$/;
/** A shorter text could be in any package by chance. */
const SHORTEST_SPELLING = 12;

/** A registry's token. It goes out with a request, and must not come back with the answer. */
export class Login {
  readonly #authorization: string;
  readonly #spellings: string[];

  constructor(token: string, username: string | null) {
    const base64 = (text: string) => Buffer.from(text).toString('base64');
    const credential = username === null ? token : base64(`${username}:${token}`);
    this.#authorization = `${username === null ? 'Bearer' : 'Basic'} ${credential}`;
    const spellings = [token, encodeURIComponent(token), base64(token), credential];
    this.#spellings = [...new Set(spellings)].filter((spelling) => spelling.length >= SHORTEST_SPELLING);
  }

  sign(headers: IncomingHttpHeaders): OutgoingHttpHeaders {
    const takesGzip = /\bgzip\b/.test(String(headers['accept-encoding'])) && !('range' in headers);
    return {
      ...Object.fromEntries(Object.entries(headers).filter(([name]) => READING_HEADER.test(name))),
      'accept-encoding': takesGzip ? 'gzip' : 'identity',
      authorization: this.#authorization,
    };
  }

  /**
   * What the sandbox may have of the answer to a signed request, and the steps that its body must go through. A cookie
   * would be as good as the token, and some registries have a page that shows it.
   */
  screen(given: IncomingHttpHeaders): { headers: OutgoingHttpHeaders; steps: Duplex[] } {
    const { 'set-cookie': _, 'content-encoding': encoding = 'identity', ...rest } = given;
    if (encoding !== 'identity' && encoding !== 'gzip') {
      throw new Declined(502, 'The registry answered in an encoding that was not asked for.');
    }
    if (encoding === 'gzip') delete rest['content-length'];
    const headers = Object.fromEntries(Object.entries(rest).filter(([, value]) => !this.#isIn(String(value))));
    // A 304 names an encoding and has no body, which a strict decoder takes for one that was cut short.
    const decoders = encoding === 'gzip' ? [createGunzip({ finishFlush: constants.Z_SYNC_FLUSH })] : [];
    return { headers, steps: [...decoders, this.#stopAtToken()] };
  }

  #isIn(content: string | Buffer): boolean {
    return this.#spellings.some((spelling) => content.includes(spelling));
  }

  #stopAtToken(): Transform {
    const longest = Math.max(0, ...this.#spellings.map((spelling) => spelling.length));
    let held = Buffer.alloc(0);
    return new Transform({
      transform: (chunk: Buffer, _encoding, done) => {
        const seen = Buffer.concat([held, chunk]);
        if (this.#isIn(seen)) return done(new Declined(502, "The registry's answer held its token."));
        const safe = Math.max(0, seen.length - longest);
        held = seen.subarray(safe);
        done(null, seen.subarray(0, safe));
      },
      flush: (done) => done(null, held),
    });
  }
}

export function loginOf({ url, token, username }: Registry, secrets: Secrets): Login {
  const value = secrets.require(token).trim();
  if (username === null && /[^\x20-\x7e]/.test(value)) {
    throw new Misconfiguration(
      `The token for ${url} holds a line break or another character that HTTP cannot carry.`,
      `Copy the token into ${token.ref} again.`,
    );
  }
  return new Login(value, username);
}
