/** Names a write by what it changes, so that it has the same name in every telling of the story. */

/** What changes all the time, whether or not the story moves: leases, wake-ups, rotations, cursors and idle saves. */
const ROUTINE = /^(lease:|queue:reconcile:|queue:run:(stalled-check|.*:lock)$|cursor:|live$|watched$|task:\*\.saves$)/;
/** A timer has finished journals compressed, wherever the story is by then. */
const COMPRESSED_JOURNAL = 'run:*.journal';
/**
 * Due times, what is only watched, and BullMQ's counters, hints and log.
 * Whether these change along with the rest is a matter of timing.
 */
const BOOKKEEPING =
  /:(due|changed|counts|processes|polls|allowances|queue:\w+:(marker|events|id|pc|stalled|d[en]:.*))$/;
/** So is whether an edit of the status comment is owed along with the rest, or in a write of its own. */
const STATUS_EDIT = /key=status/;

/** Leaves out ids, hashes, dates and counts. */
const masked = (text) => text.replace(/ENG-\d+-\d+-\w+|\b[\da-f-]*\d[\da-f-]*\b/g, '*');
const gist = (text) => masked(text.split('\n')[0]);

/** What tells pieces of JSON apart: single words such as `state.phase=review`, and the first line of a comment. */
function wordsIn(value, path = []) {
  if (Array.isArray(value)) return value.map((item) => `${path.join('.')}[${wordsIn(item).join(' ')}]`);
  if (value?.constructor === Object) return Object.entries(value).flatMap(([key, it]) => wordsIn(it, [...path, key]));
  if (typeof value !== 'string') return [];
  const isWord = /^[a-z_]+$/.test(value) && /[g-z]/.test(value);
  return isWord || path.at(-1) === 'body' ? [`${path.join('.')}=${gist(value)}`] : [];
}

function wordsOfJson(text) {
  try {
    return wordsIn(JSON.parse(text));
  } catch {
    return [];
  }
}

function without(words, others) {
  const left = [...words];
  for (const word of others) if (left.includes(word)) left.splice(left.indexOf(word), 1);
  return left;
}

function difference(before, after) {
  const [was, is] = [wordsOfJson(before), wordsOfJson(after)];
  const words = [...without(is, was).map((word) => `+${word}`), ...without(was, is).map((word) => `-${word}`)];
  const others = words.filter((word) => !STATUS_EDIT.test(word));
  return words.length === 0 ? '' : `(${(others.length > 0 ? others : words).sort().join(' ')})`;
}

function partsOf({ key, before, after }) {
  const place = masked(key.replace(/^drover:/, ''));
  if (after.size === 0) return [{ place, detail: ' deleted' }];
  const fields = [...new Set([...before.keys(), ...after.keys()])].filter((it) => before.get(it) !== after.get(it));
  if (fields.length === 0) return [{ place, detail: ' renewed' }];
  if (place.startsWith('queue:')) return [{ place, detail: '' }];
  return fields.map((field) => ({
    place: field ? `${place}.${masked(field)}` : place,
    detail: difference(before.get(field), after.get(field)),
  }));
}

/** `changes` are as a rehearsal reports them. */
export function nameOfRedisWrite(changes) {
  const parts = changes.filter(({ key }) => !BOOKKEEPING.test(key)).flatMap(partsOf);
  const texts = new Set(parts.map(({ place, detail }) => place + detail));
  const name = `Redis ${[...texts].sort().join(', ') || 'bookkeeping'}`;
  const places = parts.map(({ place }) => place);
  return { name, isRoutine: places.includes(COMPRESSED_JOURNAL) || places.every((place) => ROUTINE.test(place)) };
}

/** Null for a request that only reads. */
export function nameOfRequest(service, { method, path, body }) {
  if (method === 'GET' || path.endsWith('/git-upload-pack')) return null;
  if (!path.endsWith('/graphql')) return { name: `${service} ${method} ${masked(path)}` };
  const { query, variables } = JSON.parse(body);
  const mutation = /^\s*mutation\s*(\w*)/.exec(query);
  return mutation && { name: `${service} ${mutation[1]} ${gist(variables?.body ?? '')}`.trim() };
}
