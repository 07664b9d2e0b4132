import type { IssueFields } from '../../../core/ports/board.ts';
import type { LocalReview } from '../../../core/ports/forge.ts';

type Card = Pick<IssueFields, 'title' | 'description'>;

export const BUG: Card = {
  title: 'Slugs keep punctuation and accents',
  description: 'Two tests in `test/slug.test.js` fail. Make `slug` pass them.',
};

export const QUESTION: Card = {
  title: 'Add formatDistance',
  description:
    'Add `formatDistance(metres)` in `src/distance.js`, with a test. We have not settled on a unit, so ask before you write it.',
};

export const REVIEWED: Card = {
  title: 'Add pace',
  description: 'Add `pace(minutes, kilometres)` in `src/pace.js`, with a test. It gives minutes per kilometre.',
};

export const ANSWER = 'Kilometres, with one decimal place, like "12.3 km".';

export const REVIEW: LocalReview = {
  verdict: 'request_changes',
  body: 'Nearly there.',
  comments: [{ path: 'src/pace.js', line: 1, body: 'Throw a RangeError for a distance of 0.' }],
};
