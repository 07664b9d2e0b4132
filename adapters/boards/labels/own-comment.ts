import { markerFor, ownMarker, withMarker } from '../../forges/common/markers.ts';

interface Posted {
  user: { login: string } | null;
  body?: string;
}

/** An issue's comments, on a service that cannot refuse a duplicate. */
export interface Thread<Comment extends Posted> {
  /** Oldest first. */
  list(): Promise<Comment[]>;
  create(body: string): Promise<unknown>;
  edit(comment: Comment, body: string): Promise<unknown>;
  /** Passes over a comment that is gone. */
  remove(comment: Comment): Promise<unknown>;
}

/** Does `Board.ensureComment` as the login `self`. It looks before it posts and again after, and keeps the earliest copy. */
export async function ensureOwnComment<Comment extends Posted>(
  thread: Thread<Comment>,
  self: string,
  key: string,
  text: string,
): Promise<void> {
  const body = withMarker(key, text);
  const findCopies = async () => (await thread.list()).filter((each) => ownMarker(each, self) === markerFor(key));
  let copies = await findCopies();
  if (copies.length === 0) {
    await thread.create(body);
    copies = await findCopies();
  }
  const [earliest, ...others] = copies;
  if (earliest && earliest.body !== body) await thread.edit(earliest, body);
  for (const copy of others) await thread.remove(copy);
}

/** An issue's description, without the marker by which Drover finds one that it filed. */
export function descriptionIn(body: string | null | undefined): string {
  return (body ?? '').replace(/^<!-- drover:reply [0-9a-f]{32} -->\s*/, '');
}
