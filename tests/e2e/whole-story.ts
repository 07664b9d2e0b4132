import { expect } from 'vitest';
import { createRepository, git } from '../support/repository.ts';
import { until } from '../support/until.ts';
import { ask, bash, finish, held, newsIn, textOf, write } from './support/model.ts';
import { startWorld } from './support/world.ts';

/**
 * Takes an issue from ready to done, by way of steering, a question, a review, red CI and a conflict. `site` has the
 * verbs of support/sites.ts. Where the forge has CI, it also has `failCi(sha, { name, error })`.
 */
export async function wholeStory(site, sandbox, settings = {}) {
  const firstStep = held(write('greeting.txt', 'Hello\n'));
  const world = await startWorld({
    site,
    repository: createRepository({ 'greeting.txt': 'TBD\n', 'README.md': '# App\n' }),
    repo: { checks: ['grep -q Hello greeting.txt'] },
    settings: { sandbox: { kind: sandbox }, ...settings },
    script: [firstStep, ask('Whom shall it greet?')],
  });
  const { model, repository } = world;
  const lastNews = (stepsBack) => newsIn(model.requests.at(-stepsBack));
  let runs = 0;

  // Ready, and a comment while the model is being called.
  const issue = await world.ready({ description: 'Greet people.' });
  const dependent = await world.ready({ title: 'Add a farewell', blockedBy: [issue] });
  await firstStep.reached;
  await world.inColumn(issue, 'In Progress');
  await world.comment(issue, 'Keep it short, please.');
  await until(async () => (await world.card(issue)).comments.some(({ received }) => received));
  firstStep.release();

  // A question.
  expect(await world.reaches(issue, 'waiting', ++runs)).toMatchObject({ reason_code: 'question' });
  await world.inColumn(issue, 'Needs Input');
  expect(lastNews(1)).toContain('Keep it short, please.');
  expect(await world.notices(issue)).toEqual([expect.stringContaining('Whom shall it greet?')]);

  // The answer continues the conversation with the same files, to a pull request.
  model.steps.push(
    bash("sed -i.bak 's/Hello/Hello, world/' greeting.txt && rm greeting.txt.bak"),
    finish('It greets the world.'),
  );
  await world.comment(issue, 'The world.');
  const { branch } = await world.reaches(issue, 'review', ++runs);
  await world.inColumn(issue, 'In Review');
  expect(lastNews(2)).toContain('The world.');
  expect(repository.read(branch, 'greeting.txt')).toBe('Hello, world');

  // A review.
  const answerThread = (request) => {
    const thread = /greeting\.txt:1 \(thread (\S+)\)/.exec(textOf(request))[1];
    return finish('Made it livelier.', { replies: [{ thread, body: 'It has an exclamation mark now.' }] });
  };
  model.steps.push(write('greeting.txt', 'Hello, world!\n'), answerThread);
  const comments = [{ path: 'greeting.txt', line: 1, body: 'More cheer here.' }];
  await world.review(issue, { verdict: 'request_changes', body: '', comments });
  await world.reaches(issue, 'review', ++runs);
  expect(lastNews(2)).toMatch(/greeting\.txt:1.*\+Hello, world.*More cheer here\./s);
  const reviewed = await world.pull(issue);
  expect(reviewed.replies).toEqual([
    { inThread: true, body: expect.stringContaining('It has an exclamation mark now.') },
  ]);
  expect(reviewed.body).toContain(`checks on ${repository.head(branch)}`);

  if ('requestedReviewers' in reviewed) expect(reviewed.requestedReviewers).toEqual(['reviewer']);

  // Red CI.
  if (world.failCi) {
    model.steps.push(write('CHANGELOG.md', 'Greets the world.\n'), finish('Added the changelog that CI wants.'));
    await world.failCi(repository.head(branch), { name: 'docs', error: 'CHANGELOG.md is missing' });
    await world.reaches(issue, 'review', ++runs);
    expect(lastNews(2)).toMatch(/docs.*CHANGELOG\.md is missing/s);
  }

  // A conflict.
  model.steps.push(
    bash('cat greeting.txt'),
    write('greeting.txt', 'Hello, world!\nWelcome.\n'),
    finish('Kept both lines.'),
  );
  const baseHead = repository.commit('main', { 'greeting.txt': 'Welcome.\n' });
  expect(await world.reaches(issue, 'review', ++runs)).toMatchObject({ verification: 'passed' });
  expect(lastNews(3)).toMatch(/These files conflict:\s+- greeting\.txt/);
  expect(lastNews(2)).toMatch(/<{7}.*Hello, world!.*={7}.*Welcome\./s);
  expect(git(repository.path, 'rev-parse', `${branch}^2`)).toBe(baseHead);

  // An approval starts nothing. The move to merging merges, and frees the issue that was blocked.
  await world.review(issue, { verdict: 'approve', body: 'Lovely.', comments: [] });
  await world.inColumn(issue, 'In Review');
  expect(await world.task(dependent)).toMatchObject({ phase: 'queued', reason_code: 'blocked', runs: [] });
  const conversation = textOf(model.requests.at(-1));
  await world.move(issue, 'Merging');
  expect(await world.reaches(issue, 'done', runs)).toMatchObject({ pull_request: { state: 'merged' } });
  await world.inColumn(issue, 'Done');
  expect(repository.read('main', 'greeting.txt')).toBe('Hello, world!\nWelcome.');
  await world.reaches(dependent, 'waiting');

  for (const words of ['Keep it short, please.', 'The world.', 'More cheer here.']) {
    expect(conversation.split(words), words).toHaveLength(2);
  }
  expect(await world.statuses(issue)).toHaveLength(1);
  expect(await world.notices(issue)).toEqual([
    expect.stringContaining('question'),
    expect.stringContaining('Ready for review'),
  ]);
  return world;
}
