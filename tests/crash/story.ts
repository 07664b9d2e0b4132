import { expect } from 'vitest';
import { bash, finish, held, textOf } from '../e2e/support/model.ts';
import { createRepository, git } from '../support/repository.ts';
import { openStage } from './stage.ts';

const STEERING = 'Keep it short, please.';
const REVIEW = 'More cheer here.';
/** The same for every call, so that a call which is counted twice shows in the cost that people are told. */
const USAGE = { input: 10_000, output: 1_000 };

const stepOf = (request) => request.messages.filter(({ role }) => role === 'assistant').length;

function answerReview(request) {
  const thread = /greeting\.txt:1 \(thread (\S+)\)/.exec(textOf(request))[1];
  return finish('Made it livelier.', { replies: [{ thread, body: 'It cheers now.' }] });
}

/**
 * Takes one issue through a first round, a steering comment, a review round and the merge, and returns all that is
 * left of it. `sideToKill` and `signal` are as for `openStage`.
 */
export async function tellStory({ sideToKill, signal }) {
  // The commands append, so one that takes effect twice changes the tree.
  const firstStep = held(bash('echo Hello >> greeting.txt'));
  const steps = [firstStep, () => finish('It greets.'), () => bash('echo Hooray >> greeting.txt'), answerReview];
  const stage = await openStage({
    sideToKill,
    signal,
    repository: createRepository(),
    repo: { checks: ['grep -q Hello greeting.txt'] },
    // The reservation of a call that is killed counts as spent.
    settings: { budget: { issue_usd: 1_000, day_usd: 1_000 }, polling: { interval_ms: 250 } },
    script: async (request) => ({ ...(await steps[stepOf(request)](request)), usage: USAGE }),
  });
  const account = () =>
    ['The kills:', ...stage.kills.map(({ side, point }) => `${side} ${point}`), 'The log:', stage.output()].join('\n');

  try {
    const issue = await play(stage, firstStep);
    return { kills: stage.kills.length, ending: await endingOf(stage, issue), account: account() };
  } catch (cause) {
    throw new Error(`The story went wrong. ${account()}`, { cause });
  } finally {
    await stage.stop();
  }
}

/** People act through the board and the forge alone, since at any moment there may be no Drover to ask. */
async function play(stage, firstStep) {
  const { linear, github, model } = stage;
  await stage.start('control');
  await stage.restOnce(() => true);
  await stage.start('worker');

  stage.enter('first round');
  const issue = await stage.ready({ description: 'Greet people.' });
  const card = () => linear.issue(issue);
  async function restOnce(condition) {
    await stage.restOnce(() => condition() || card().column === 'Needs Input');
    expect(card().column, card().comments.at(-1).body).not.toBe('Needs Input');
  }
  await restOnce(() => model.requests.length > 0);

  await stage.comment(issue, STEERING);
  await restOnce(() => card().comments.some(({ reactions }) => reactions.length > 0));
  firstStep.release();
  await restOnce(() => card().column === 'In Review');

  stage.enter('review round');
  const moves = card().moves.length;
  const comments = [{ path: 'greeting.txt', line: 1, body: REVIEW }];
  github.review(1, { by: 'reviewer', verdict: 'request_changes', body: '', comments });
  await restOnce(() => card().moves.length > moves && card().column === 'In Review');

  stage.enter('merge');
  await stage.move(issue, 'Merging');
  await restOnce(() => card().column === 'Done');
  return issue;
}

/** The steps that the model was called for, less each call whose worker was killed before it recorded the reply. */
function callsNotLost({ model, kills }) {
  const lost = kills.map(({ modelKey, recordedCalls }) => {
    const last = model.requests.findLast(({ apiKey }) => apiKey === modelKey);
    return last && stepOf(last) === recordedCalls ? last : null;
  });
  return model.requests.filter((request) => !lost.includes(request)).map(stepOf);
}

/** What people and the agent can see, less what is new in each world: ports, ids, dates and durations. */
async function endingOf(stage, issue) {
  const { linear, github, repository, model, journal } = stage;
  const { comments, ...card } = linear.issue(issue);
  const log = (branch, format) => git(repository.path, 'log', `--format=${format}`, branch).split('\n');
  const conversation = textOf(model.requests.at(-1));
  const ending = {
    card,
    comments: comments.map(({ id: _, ...comment }) => comment),
    pulls: github.pulls(),
    branches: Object.fromEntries(repository.branches().map((branch) => [branch, log(branch, '%T %s')])),
    greeting: repository.read('main', 'greeting.txt'),
    timesTold: { steering: conversation.split(STEERING).length - 1, review: conversation.split(REVIEW).length - 1 },
    modelCalls: callsNotLost(stage),
    steps: (await journal()).map(({ type }) => type).filter((type) => /_call$|committed|check|ended/.test(type)),
  };

  let text = JSON.stringify(ending)
    .replace(/127\.0\.0\.1:\d+/g, 'loopback')
    .replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, 'an id')
    .replace(/As of [^*]+/g, 'As of then')
    .replace(/\b[\d.]+ ?m?s\b/g, 'a moment');
  for (const branch of repository.branches()) {
    for (const [age, sha] of log(branch, '%H').entries()) {
      text = text.replace(new RegExp(`${sha.slice(0, 7)}[\\da-f]*`, 'g'), `${branch}~${age}`);
    }
  }
  return JSON.parse(text);
}
