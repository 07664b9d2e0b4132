import { expect, it } from 'vitest';
import { Coverage } from './coverage.ts';
import { tellStory } from './story.ts';

/** Stories spend much of their time waiting for polls, so a few at once keep two cores busy. */
const STORIES_AT_ONCE = 4;
const MOST_STORIES = 40;
/** Only one in this many points is hit. CI has no time for them all. */
const ONE_IN = Number(process.env.CRASH_ONE_IN ?? 1);
const TIMEOUT_MS = 40 * 60_000;

/**
 * All that may come and go with timing: routine writes, edits of the status comment, which are spaced out, and the
 * saving of what a poll happens to catch.
 */
const MAY_VARY =
  /^\[routine\]|\*\*Drover: |control: Redis (task:\*\.(issue|news|pull|updatedAt)(\([^)]*\))?(, | #\d+$|$))+$/;

async function record(signal, sideToKill = () => null) {
  const points = new Set();
  const story = await tellStory({
    signal,
    sideToKill(point) {
      points.add(point);
      return sideToKill(point);
    },
  });
  return { ...story, points };
}

/** Runs `work` several times at once. The first to fail stops the others, and all have ended when this does. */
async function together(count, signal, work) {
  const failure = new AbortController();
  const anySignal = AbortSignal.any([signal, failure.signal]);
  const results = await Promise.all(
    Array.from({ length: count }, () => work(anySignal).catch((it) => failure.abort(it))),
  );
  failure.signal.throwIfAborted();
  return results;
}

it('ends the same with a kill before and after every write', { timeout: TIMEOUT_MS }, async (test) => {
  const [undisturbed, ...others] = await together(2, test.signal, record);
  expect(undisturbed.ending).toMatchObject({
    card: { moves: ['In Progress', 'In Review', 'In Progress', 'In Review', 'Merging', 'Done'] },
    pulls: [{ state: 'merged', threads: [{ comments: [{ by: 'reviewer' }, { by: 'owner' }] }] }],
    greeting: 'Hello\nHooray',
    timesTold: { steering: 1, review: 1 },
    modelCalls: [0, 1, 2, 3],
  });

  const coverage = new Coverage([...undisturbed.points].filter((_, index) => index % ONE_IN === 0));
  let [stories, kills] = [0, 0];
  function judge(story) {
    expect(story.ending, story.account).toEqual(undisturbed.ending);
    kills += story.kills;
    if (story.kills === 0) coverage.compareWith(story.points);
  }
  others.forEach(judge);
  await together(STORIES_AT_ONCE, test.signal, async (signal) => {
    while (coverage.owed.length > 0 && stories < MOST_STORIES) {
      stories++;
      judge(await record(signal, (point) => coverage.claim(point)));
    }
  });

  const { size, missed, owed } = coverage;
  console.log(
    [
      `${size} of ${undisturbed.points.size} crash points, ${size - missed.length} of them hit on both sides, by ${kills} kills in ${stories} stories.`,
      ...missed.map((point) => `Not in every undisturbed story, and not hit on both sides: ${point}`),
    ].join('\n'),
  );
  expect(owed).toEqual([]);
  expect(missed.filter((point) => !MAY_VARY.test(point))).toEqual([]);
});
