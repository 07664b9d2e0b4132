/** To show that nothing happens, a test lets Drover look some more times. These need the `linearAndGitHub` site. */

import { until } from '../../support/until.ts';

function moreRequests(double, name, count) {
  const sofar = () => double.requests.filter(({ operation }) => operation === name).length;
  const goal = sofar() + count;
  return until(() => sofar() >= goal);
}

export const boardPolls = ({ linear }, count = 4) => moreRequests(linear, 'Changes', count);

/** Drover polls the forge only while it has a pull request to watch. */
export const forgePolls = ({ github }, count = 4) => moreRequests(github, 'Watch', count);
