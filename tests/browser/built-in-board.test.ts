import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { ask, bash, finish, held, newsIn, together, write } from '../e2e/support/model.ts';
import { drover } from '../e2e/support/process.ts';
import { API_TOKEN, startWorld } from '../e2e/support/world.ts';
import { button, hasChromium, MARKUP, openPage, region, sees } from './support.ts';

const FILE = `${MARKUP}.txt`;

it.skipIf(!hasChromium)('takes a card from its first words to a merge, and exports its trace', async () => {
  const first = held(bash(`echo '${MARKUP}'`));
  const question = held(ask(`Which language? ${MARKUP}`));
  const world = await startWorld({
    script: [
      first,
      question,
      together(write(FILE, `Bonjour\n${MARKUP}\n`), finish(`Greets. ${MARKUP}`)),
      together(write(FILE, `Salut\n${MARKUP}\n`), finish()),
    ],
    repo: { checks: ['echo all is well'] },
  });
  const lastNews = () => newsIn(world.model.requests.at(-1));
  const page = await openPage(world.origin(), { expected: /status of 401|ERR_CONNECTION|ERR_EMPTY/ });
  const tab = (name) => page.getByRole('link', { name, exact: true }).click();

  await page.goto(world.origin());
  await page.getByLabel('Token').fill('a guess');
  await button(page, 'Sign in').click();
  await sees(page, 'That is not the token');
  await page.getByLabel('Token').fill(API_TOKEN);
  await button(page, 'Sign in').click();

  await button(page, 'Write the first card').click();
  await page.getByLabel('Title').fill(`Greet ${MARKUP}`);
  await page
    .getByLabel('Description')
    .fill(`${MARKUP}\n\n[run](javascript:alert(1)) ![far](https://example.com/a.png)`);
  await button(page, 'Create card').click();
  const card = page.getByRole('listitem').filter({ hasText: `Greet ${MARKUP}` });
  await region(page, 'Backlog').locator(card).dragTo(region(page, 'Ready'));
  await first.reached;
  await sees(region(page, 'In Progress'), 'The agent is working.');
  const identifier = await card.getAttribute('data-card');

  await card.getByRole('link').click();
  await sees(page, '[image: far]');
  expect(await page.locator('.prose a').allTextContents()).toEqual(['[image: far]']);
  await page.getByRole('textbox', { name: 'Comment' }).fill(`Be brief. ${MARKUP}`);
  await page.keyboard.press('Control+Enter');
  await sees(region(page, 'Conversation'), 'received');
  await sees(region(page, 'Conversation'), `Be brief. ${MARKUP}`);

  // What is half written outlasts other views, live updates and a reload.
  await page.getByRole('textbox', { name: 'Comment' }).fill('Half a thought');
  await tab('Runs');
  await page.getByRole('option', { name: 'Instruction' }).waitFor();
  first.release();
  expect(newsIn(await question.reached)).toContain('Be brief.');
  await page.getByRole('option', { name: 'Steering', selected: true }).waitFor();
  question.release();
  await sees(region(page, 'The agent asked a question.'), `Which language? ${MARKUP}`);
  await tab('Issue');
  await page.reload();
  expect(await page.getByRole('textbox', { name: 'Comment' }).inputValue()).toBe('Half a thought');

  await page.getByRole('textbox', { name: 'Answer' }).fill('French');
  await button(page, 'Answer').click();
  await tab('Changes');
  await sees(region(page, 'Checks'), 'Checks passed');
  expect(lastNews()).toContain('French');
  await region(page, 'Checks').getByText('echo all is well').click();
  await sees(region(page, 'Checks'), /^all is well$/);
  await button(page, `Comment on line 1 of ${FILE}`).click();
  await page.getByRole('textbox', { name: 'Your comment on line 1' }).fill('Too formal');
  await button(page, 'Request changes').click();
  await sees(region(page, 'Files'), 'Salut');
  expect(lastNews()).toMatch(/\.txt.*1.*Too formal/s);
  await sees(region(page, 'Reviews'), `${FILE}:1`);

  const { pull_request, runs } = await world.reaches(identifier, 'review', 3);
  await page.goto(`${world.origin()}/pulls/${pull_request.number}`);
  await button(page, 'Merge').click();
  await button(page, 'Confirm merge').click();
  await world.reaches(identifier, 'done');
  expect(world.repository.read('main', FILE)).toContain('Salut');
  await page.goto(`${world.origin()}/runs/${runs[0].id}#step=2`);
  await sees(region(page, 'Step'), 'Your task is');
  await tab('Board');
  await region(page, 'Done').locator(card).waitFor();

  await world.process.stop();
  await sees(page, 'Drover cannot be reached');
  await button(page, 'New card').click();
  await page.getByLabel('Title').fill('Written offline');
  await button(page, 'Create card').click();
  await sees(page.getByRole('dialog'), 'Drover cannot be reached');
  expect(await page.getByLabel('Title').inputValue()).toBe('Written offline');

  const out = join(world.dir, 'trace.html');
  const args = ['trace', identifier, '--format', 'html', '--out', out, '--workflow', world.workflowFile];
  expect(await drover(args, { env: world.env })).toMatchObject({ status: 0 });
  const trace = await openPage(pathToFileURL(out).href);
  await trace.goto(pathToFileURL(out).href);
  await sees(trace.getByRole('banner'), `Greet ${MARKUP}`);
  await trace.getByRole('option', { name: /^\d+ write/ }).click();
  expect(await trace.locator('[data-kind=removed] code, [data-kind=added] code').allTextContents()).toEqual([
    'Bonjour',
    'Salut',
  ]);
  await trace.getByRole('combobox', { name: 'Run' }).selectOption(runs[0].id);
  await trace.getByRole('option', { name: /^\d+ bash/ }).click();
  expect(await trace.locator('.terminal').last().textContent()).toBe(MARKUP);
});
