import { createHash } from 'node:crypto';

/** Random choices that depend only on the seed and on `name`, so that one user's timing cannot shift another's. */
export function diceFor(seed, name) {
  let throws = 0;
  const next = () => createHash('sha256').update(`${seed} ${name} ${throws++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (least, most) => least + Math.floor(next() * (most - least + 1));
  return {
    between,
    chance: (probability) => next() < probability,
    pick: (choices) => choices[between(0, choices.length - 1)],
  };
}
