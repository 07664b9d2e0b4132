import { expect, it } from 'vitest';
import { finish, newsIn, startModel, write } from '../support/model.ts';
import { startWorld } from '../support/world.ts';
import { recorded, settles } from './support.ts';

it('checks its work, escalates when the checks fail, and goes back to the model that a person names', async () => {
  const script = [
    write('wrong.txt', ''),
    finish(),
    finish(),
    write('right.txt', ''),
    finish(),
    write('more.txt', ''),
    finish(),
    finish(),
  ];
  const strong = await startModel(script);
  const world = await startWorld({
    script,
    repo: { checks: ['test -f right.txt'] },
    settings: {
      agent: { self_check: true },
      models: {
        default: { escalation: 'strong' },
        strong: { name: 'strong', base_url: strong.url, max_concurrent_calls: 1 },
      },
    },
  });
  const issue = await world.ready();
  expect(await settles(world, issue, 'review')).toMatchObject({ verification: 'passed' });
  expect(newsIn(world.model.requests[2])).toMatch(/^Not handed in yet.*Add a greeting.*test -f right\.txt/s);
  expect(strong.requests.map(({ apiKey }) => apiKey)).toEqual([null, null]);

  await world.comment(issue, '@drover model default');
  await world.comment(issue, '@drover Add one more file.');
  await settles(world, issue, 'review', 2);
  expect(world.model.requests).toHaveLength(6);
  expect(await recorded(world, issue, 'model_switch')).toEqual([
    { from: 'default', to: 'strong', reason: 'escalation' },
    { from: 'strong', to: 'default', reason: 'chosen' },
  ]);
});
