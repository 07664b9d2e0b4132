import { diceFor } from './dice.ts';

export const QUESTION = '**The agent has a question.**';
export const FAILURE = '**Drover could not go on.**';
export const ANNOUNCEMENT = 'Ready for review';

/** What will happen on one issue, and then what did. */
export function createStory(seed, number) {
  const name = `chore-${number}`;
  const dice = diceFor(seed, name);
  const plans = [dice.chance(0.4) && 'steer', dice.chance(0.1) && 'mention', dice.chance(0.15) && 'review'];
  return {
    name,
    asks: dice.chance(0.1),
    steersAtCall: dice.between(1, 3),
    plans: new Set(plans.filter(Boolean)),
    identifier: null,
    wishes: [],
    isAnswered: false,
    retries: 0,
    histories: [],
  };
}

export const pullsOf = (pulls, { name }) => pulls.filter(({ branch }) => /chore-\d+/.exec(branch)[0] === name);

/** Does whatever the issue's owner would do now. They see Linear and GitHub, and nothing of Drover's insides. */
export function attendTo(story, { linear, github }) {
  const { identifier, plans } = story;
  const { comments } = linear.issue(identifier);
  const told = (words) => comments.filter(({ byApi, body }) => byApi && body.includes(words)).length;
  // The mention makes it count whatever the phase is by the time that it is read.
  const wish = (word) => {
    story.wishes.push(`wish-${word}`);
    return `Please add the line wish-${word}, @drover`;
  };

  if (story.histories.length >= story.steersAtCall && plans.delete('steer')) linear.comment(identifier, wish('steer'));
  if (told(QUESTION) > 0 && !story.isAnswered) {
    story.isAnswered = true;
    linear.comment(identifier, wish('answer'));
  }
  if (told(FAILURE) > story.retries) {
    story.retries++;
    linear.comment(identifier, '@drover retry');
  }
  if (told(ANNOUNCEMENT) === 0) return;
  if (plans.delete('mention')) linear.comment(identifier, wish('mention'));
  if (plans.delete('review')) {
    const [{ number }] = pullsOf(github.pulls(), story);
    github.review(number, { verdict: 'request_changes', body: wish('review') });
  }
}
