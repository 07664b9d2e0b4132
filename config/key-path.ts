/** Where a value is in the front matter. Numbers are positions in lists. */
export type KeyPath = readonly PropertyKey[];

/** As people read it: `repos[0].forge.token`. */
export function keyName(path: KeyPath): string {
  return path
    .map((step, depth) => (typeof step === 'number' ? `[${step}]` : `${depth === 0 ? '' : '.'}${String(step)}`))
    .join('');
}
