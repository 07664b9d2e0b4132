import { readdir, readFile } from 'node:fs/promises';
import { join, sep } from 'node:path';
import type { Context } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import { type Credentials, unauthorized } from './auth.ts';
import { ApiError, notFound } from './http.ts';
import type { ApiParts } from './parts.ts';
import { isSecure } from './site.ts';

/** Nothing from outside, and nothing inline. */
export const CONTENT_POLICY = {
  defaultSrc: ["'none'"],
  scriptSrc: ["'self'"],
  styleSrc: ["'self'"],
  imgSrc: ["'self'", 'data:'],
  fontSrc: ["'self'"],
  connectSrc: ["'self'"],
  manifestSrc: ["'self'"],
  formAction: ["'self'"],
  baseUri: ["'none'"],
  frameAncestors: ["'none'"],
};

/** The names of the files in it hold a hash of their content. */
const ASSETS = '/assets/';
const INDEX = '/index.html';

export function wantsHtml(context: Context): boolean {
  return context.req.header('accept')?.includes('text/html') ?? false;
}

/** A path is only ever looked up among the files that are there, so none can lead out of the folder. */
async function fileAt(dir: string, path: string): Promise<Uint8Array<ArrayBuffer> | null> {
  const names = await readdir(dir, { recursive: true }).catch(() => []);
  const name = names.find((name) => `/${name.replaceAll(sep, '/')}` === path && getMimeType(name));
  return name === undefined ? null : new Uint8Array(await readFile(join(dir, name)));
}

/** Trades the token in an address for the cookie, and takes it out of the address bar. */
function signIn(context: Context, credentials: Credentials, site: ApiParts['site']): Response {
  const { pathname, searchParams } = new URL(context.req.url);
  const isRight = credentials.signIn(context, searchParams.get('token') ?? '', { secure: isSecure(context, site) });
  if (!isRight && !wantsHtml(context)) throw unauthorized();
  searchParams.delete('token');
  searchParams.delete('sign_in');
  if (!isRight) searchParams.set('sign_in', 'failed');
  context.header('cache-control', 'no-store');
  // With two slashes, the path would name another host.
  return context.redirect(pathname.replace(/^\/+/, '/') + (searchParams.size > 0 ? `?${searchParams}` : ''));
}

/**
 * Answers a GET for anything that is no route. The page's files hold no data, and a browser with no cookie gets them
 * too: it needs the sign-in form, and it leaves the cookie out when it follows a link from another site.
 */
export async function servePage(context: Context, credentials: Credentials, { pageDir, site }: ApiParts) {
  if (context.req.query('token') !== undefined) return signIn(context, credentials, site);
  const { path } = context.req;
  const isAsset = path.startsWith(ASSETS);
  const file = path === INDEX ? null : await fileAt(pageDir, path);
  if (file) {
    const caching = isAsset ? 'public, max-age=31536000, immutable' : 'no-cache';
    return context.body(file, 200, { 'content-type': getMimeType(path) ?? '', 'cache-control': caching });
  }
  if (isAsset) notFound(`file ${path}`);

  const isSignedIn = credentials.areIn(context);
  if (!isSignedIn && !wantsHtml(context)) throw unauthorized();
  const index = await fileAt(pageDir, INDEX);
  if (!index) throw new ApiError(503, 'unavailable', 'The page has not been built. Run `npm run build`.');
  const headers = { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' };
  return context.body(index, isSignedIn ? 200 : 401, headers);
}
