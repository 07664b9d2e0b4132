/** An error that GitHub itself would put in a reply. */
export class Declined extends Error {
  constructor(type, message) {
    super(message);
    this.type = type;
  }
}

export function existing(thing, description) {
  if (!thing) throw new Declined('NOT_FOUND', `Could not resolve to ${description}.`);
  return thing;
}

export function connection(items, { first, last, after }) {
  const start = last ? Math.max(0, items.length - last) : Number(after ?? 0);
  const end = start + (first ?? last);
  const pageInfo = { hasPreviousPage: start > 0, hasNextPage: end < items.length, endCursor: String(end) };
  return { totalCount: items.length, nodes: items.slice(start, end), pageInfo };
}
