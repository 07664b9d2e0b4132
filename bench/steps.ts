import { expect, test } from 'vitest';
import { bash, call, finish } from '../tests/e2e/support/model.ts';
import { figure, median } from './support/figures.ts';
import { CHANGE, openStage, pathOf } from './support/stage.ts';

const EACH = 40;

test('the time that a step takes, from the entry before it in the journal to its own', async () => {
  const stage = await openStage({ hasWebhook: true });
  const replies = Array.from({ length: EACH }, (_, index) => [
    call('read', { path: pathOf(index) }),
    call('edit', { path: pathOf(index), old: 'const value1 =', new: 'const first =' }),
    bash(`echo ${index}`),
  ]).flat();
  replies.push(bash(CHANGE), finish());
  stage.script = () => replies.shift();
  const issue = await stage.ready();
  await stage.inReview(issue);

  const { events } = await stage.api('GET', `/runs/${(await stage.task(issue)).runs[0].id}/events?limit=1000`);
  const steps = events.filter(({ type }) => type === 'model_call' || type === 'tool_call');
  expect(steps.filter(({ data }) => data.is_error)).toEqual([]);
  const timeOf = (name) =>
    median(
      steps
        .slice(1)
        .flatMap(({ type, data, at }, before) =>
          (type === 'tool_call' ? data.name : type) === name ? new Date(at) - new Date(steps[before].at) : [],
        ),
    );
  figure('A read', timeOf('read'), 'ms', 10);
  figure('An edit, with its checkpoint', timeOf('edit'), 'ms', 60);
  figure('A command that changes nothing', timeOf('bash'), 'ms');
  figure('A model call that is answered at once', timeOf('model_call'), 'ms');
});
