const WORDS = [/^(urgent|critical|highest)$/, /^high$/, /^(medium|normal)$/, /^(low|lowest)$/];

/** The priority that a name such as `High` or `P1` stands for. P0 is the most urgent. */
export function priorityNamed(name: string): number | null {
  const word = name.toLowerCase().replace(/[^a-z0-9]/g, '');
  const rank = /^p\d$/.test(word) ? Math.min(Number(word[1]), 3) : WORDS.findIndex((each) => each.test(word));
  return rank < 0 ? null : rank + 1;
}

/** The most urgent of the labels `P0` to `P9`, `urgent`, `priority: high`, `priority/low`, `high priority` and the like. */
export function priorityOf(labels: readonly string[]): number | null {
  const priorities = labels
    .filter((label) => /\bpriority\b|^(p\d|urgent)$/i.test(label))
    .flatMap((label) => priorityNamed(label.replace(/priority/i, '')) ?? []);
  return priorities.length > 0 ? Math.min(...priorities) : null;
}
