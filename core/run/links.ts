/** The target of each link in a tree, by the link's path. */
export type Links = ReadonlyMap<string, string>;

/** As many as Linux follows. */
const MOST_HOPS = 40;
const MOST_ALIASES = 100;

/** Some file systems take these for one name, so a rule about one must hold for all. */
export function folded(path: string): string {
  return path.normalize('NFC').toLowerCase();
}

/** Where each link ends up, through any others: a path (`''` is the top), or null outside the repository's files. */
export function destinationsOf(links: Links): Map<string, string | null> {
  const targets = new Map([...links].map(([path, target]) => [folded(path), target]));
  return new Map([...links.keys()].map((path) => [path, follow(path, targets)]));
}

function follow(path: string, targets: Links): string | null {
  const reached: string[] = [];
  const ahead = path.split('/');
  for (let hops = 0; ahead.length > 0; ) {
    const name = ahead.shift() ?? '';
    if (folded(name) === '.git' || (name === '..' && reached.pop() === undefined)) return null;
    if (['', '.', '..'].includes(name)) continue;
    const target = targets.get(folded([...reached, name].join('/')));
    if (target === undefined) reached.push(name);
    else if (/^([/\\]|[a-z]:)/i.test(target) || ++hops > MOST_HOPS) return null;
    else ahead.unshift(...target.split(/[/\\]/));
  }
  return reached.join('/');
}

/** Returns the function that gives a path, and the others by which the links let it be reached. */
export function namesThrough(destinations: ReadonlyMap<string, string | null>): (path: string) => string[] {
  const linksTo = new Map<string, string[]>();
  for (const [link, destination] of destinations) {
    // A link to a folder above itself would give names without end.
    if (!destination || folded(link).startsWith(`${folded(destination)}/`)) continue;
    linksTo.set(folded(destination), [...(linksTo.get(folded(destination)) ?? []), link]);
  }
  return (path) => {
    const names = new Set([path]);
    // A set's loop also visits what is added to it, so the names that a link gives are followed in turn.
    for (const name of names) {
      const parts = name.split('/');
      for (let depth = 1; depth <= parts.length && names.size < MOST_ALIASES; depth++) {
        const links = linksTo.get(folded(parts.slice(0, depth).join('/'))) ?? [];
        for (const link of links) names.add([link, ...parts.slice(depth)].join('/'));
      }
    }
    return [...names];
  };
}
