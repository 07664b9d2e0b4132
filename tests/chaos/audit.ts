import { isDeepStrictEqual } from 'node:util';
import { containersOf } from '../e2e/crashes/containers.ts';
import { git } from '../support/repository.ts';
import { fileOf, OWN_LINES, wishesIn } from './agent.ts';
import { ANNOUNCEMENT, FAILURE, pullsOf, QUESTION } from './people.ts';

/** The only failures that faults may cause: they struck the same step of a run several times in a row. */
const PARKED = /workers in a row died at the same step|sandbox was lost \d+ times at the same step/;

/* Each check yields `[subject, found, expected]`. */

function* checkPullRequest({ story, task, pulls, repository }) {
  yield ['phase', task.reason_code, 'review'];
  yield ['pull requests', pulls.map(({ state, draft }) => ({ state, draft })), [{ state: 'open', draft: false }]];
  if (pulls.length !== 1) return;
  const [{ headSha, body }] = pulls;
  const file = fileOf(story.name);
  yield ['changed files', git(repository.path, 'diff', '--name-only', repository.base, headSha), file];
  const lines = repository.read(headSha, file).split('\n');
  yield ['lines', lines.toSorted(), [...OWN_LINES, ...story.wishes].sort()];
  yield ['verification', [task.verification, task.pull_request?.head_sha], ['passed', headSha]];
  yield ['evidence for the head', body.includes(`checks on ${headSha}`), true];
}

function* checkComments({ story, card, pulls, events }) {
  const said = [
    ...card.comments.filter(({ byApi }) => byApi),
    ...pulls.flatMap(({ comments }) => comments.filter(({ by }) => by === 'owner')),
  ].map(({ body }) => body);
  const statuses = said.filter((body) => body.startsWith('**Drover: '));
  const notices = said.filter((body) => !statuses.includes(body));
  const told = (words) => notices.filter((body) => body.includes(words)).length;
  const outcomes = dataOf(events, 'ended');
  const failures = outcomes.flatMap(({ failure }) => failure?.message ?? []);

  yield ['column and links', [card.column, card.links.length], ['In Review', 1]];
  yield ['status comments', statuses.map((body) => body.split('**')[1]), ['Drover: In review.']];
  yield ['announcements', told(ANNOUNCEMENT), 1];
  yield ['questions', told(QUESTION), outcomes.filter(({ kind }) => kind === 'asked').length];
  yield ['failure notices', told(FAILURE), failures.length];
  yield ['failures that no fault explains', failures.filter((message) => !PARKED.test(message)), []];
  // The first report is in the pull request's body. Each later one answers a person.
  for (const { summary } of outcomes.flatMap(({ report }) => report ?? []).slice(1)) {
    yield [`answers that say "${summary}"`, told(summary), 1];
  }

  const byPeople = card.comments.filter(({ byApi }) => !byApi);
  yield ['receipts', byPeople.map(({ reactions }) => reactions.length), byPeople.map(() => 1)];
  const heard = wishesIn(dataOf(events, 'note').map(({ text }) => text));
  yield ["people's comments in the conversation", heard.sort(), story.wishes.toSorted()];
}

function* checkSteps({ story, events }) {
  const calls = dataOf(events, 'model_call').flatMap(({ message }) => message.tool_calls);
  const ids = calls.map(({ id }) => id);
  const repeats = calls.map((call) => call.arguments).filter((each, index, all) => all.indexOf(each) < index);
  yield ['repeated model steps', repeats, []];
  yield ['tool results', dataOf(events, 'tool_call').map(({ call_id }) => call_id), ids];
  // A call in flight may be made again, but only the reply that was recorded may ever be built on.
  const forks = story.histories.filter((history) => history.some((id, index) => id !== ids[index]));
  yield ['model calls that left the recorded conversation', forks.length, 0];
}

function dataOf(events, type) {
  return events.filter((event) => event.type === type).map(({ data }) => data);
}

/** Every way in which the world differs from one that no fault touched, in words. */
export async function audit(world, stories, tasks) {
  const violations = [];
  const allPulls = world.github.pulls();
  for (const story of stories) {
    const task = tasks.find(({ identifier }) => identifier === story.identifier);
    if (!task) {
      violations.push(`${story.identifier ?? story.name} never got a task`);
      continue;
    }
    const events = (await Promise.all(task.runs.map(({ id }) => world.events(id)))).flat();
    const card = world.linear.issue(story.identifier);
    const facts = { story, task, events, card, pulls: pullsOf(allPulls, story), repository: world.repository };
    for (const check of [checkPullRequest, checkComments, checkSteps]) {
      for (const [subject, found, expected] of check(facts)) {
        if (isDeepStrictEqual(found, expected)) continue;
        violations.push(`${story.identifier}, ${subject}: ${JSON.stringify(found)}, not ${JSON.stringify(expected)}`);
      }
    }
  }
  const left = await containersOf(tasks.flatMap(({ runs }) => runs.map(({ id }) => id)));
  return [...violations, ...left.map(({ run, state }) => `${run} left a container, which is ${state}`)];
}
