import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../support/until.ts';
import { newsIn } from '../support/model.ts';

const titleOf = (request) => /^Your task is issue \S+: (.*)/.exec(request.messages[0].text)[1];

/** A script with a list of steps for each issue, by title, so that one world can tell several stories. */
export function byTitle(scripts) {
  return (request) => {
    const step = scripts[titleOf(request)][request.messages.filter(({ role }) => role === 'assistant').length];
    if (!step) return { status: 400, message: `The test's script has ended. The model was told: ${newsIn(request)}` };
    return typeof step === 'function' ? step(request) : step;
  };
}

/** What was news to the model in each of its calls, for the issue with that title or for all. */
export function newsFor({ model }, title) {
  return model.requests.filter((request) => title === undefined || titleOf(request) === title).map(newsIn);
}

/** Waits until a task is in a phase after that many runs, and its card has caught up, which comes after its comments. */
export async function settles(world, issue, phase, runs = 1) {
  const task = await world.reaches(issue, phase, runs);
  await world.inColumn(issue, { waiting: 'Needs Input', review: 'In Review', done: 'Done' }[phase]);
  return task;
}

/** Waits for at least that many of Drover's comments, other than status comments, and returns them all. */
export function noticesOnce(world, issue, count) {
  return until(async () => {
    const notices = await world.notices(issue);
    return notices.length >= count && notices;
  });
}

/** The data of one type of event, over all of a task's runs. */
export async function recorded(world, issue, type) {
  const journals = await Promise.all((await world.task(issue)).runs.map(({ id }) => world.events(id)));
  return journals.flat().flatMap((event) => (event.type === type ? [event.data] : []));
}

export function setPreReceiveHook(repository, script) {
  writeFileSync(join(repository.path, 'hooks/pre-receive'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}
