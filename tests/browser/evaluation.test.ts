import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { eventView } from '../../services/insight/views/run.ts';
import { traceFile } from '../../services/web/trace-file.ts';
import { journal, run, times } from '../core/eval/journals.ts';
import { repeat, reportOf, resultsOf } from '../services/evals/results.ts';
import { scratchDir } from '../support/scratch.ts';
import { button, hasChromium, MARKUP, openPage, PHONE, region, sees } from './support.ts';

it.skipIf(!hasChromium)("an evaluation's page shows its findings offline, and leads to each trace", async () => {
  const looping = `looping-${'with-a-long-name-'.repeat(5)}`;
  const entries = journal([times(4, () => run('ls')), run('date')]);
  const results = resultsOf({
    right: { cases: repeat('P', 10) },
    twin: { cases: repeat('P', 10) },
    [looping]: { cases: repeat('L', 10), usd: 2, entries, trace: 'traces/a #1.html' },
    [MARKUP]: { cases: `D I N ${repeat('F', 7)}`, usd: null },
  });
  results.suite = results.cases[0].instruction = `</script>${MARKUP}`;
  const folder = scratchDir();
  mkdirSync(join(folder, 'traces'));
  const runs = [{ id: 'run-1', events: entries.map(eventView) }];
  writeFileSync(join(folder, 'traces/a #1.html'), await traceFile({ identifier: 'case-1', title: 'Loop', runs }));
  writeFileSync(join(folder, 'report.html'), await (await reportOf(results, { threshold: 0.5 })).html());
  const page = await openPage(pathToFileURL(folder).href, { colorScheme: 'dark' });
  await page.goto(pathToFileURL(join(folder, 'report.html')).href);

  await sees(page, 'Gate failed');
  expect(await page.locator('h1').textContent()).toBe(results.suite);
  const cellsOf = (name, row) => region(page, name).locator('tbody tr').nth(row).locator('td').allTextContents();
  expect(await cellsOf('Ranking', 0)).toEqual(['100%', '72-100%', '10/10', '$0.50', '2', '55.0s', '8.5']);
  expect(await cellsOf('Compared case by case', 0)).toEqual(['Within noise', '0', '0-0-10', '1.000']);
  expect(await cellsOf('Flags', 2)).toEqual(['0', '0', '10', '0', '0', '0']);
  expect(await cellsOf('Failures by cause', 1)).toEqual([
    'failed the hidden checks (8)',
    'sandbox failed (1)',
    'spending cap (1)',
  ]);

  const boxOf = (selector, index = 0) => page.locator(`.plot ${selector}`).nth(index).boundingBox();
  const [right, twin, dear, unpriced] = await Promise.all(times(4, (index) => boxOf('circle', index)));
  expect(Math.abs(twin.x - right.x)).toBeGreaterThan(right.width - 1);
  expect([twin.y === right.y, dear.x > twin.x, dear.y > twin.y]).toEqual([true, true, true]);
  expect(unpriced.x).toBeGreaterThan((await boxOf('.unpriced rect')).x);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await background();
  await page.keyboard.press('t');
  await expect.poll(background).not.toBe(dark);
  await page.setViewportSize(PHONE.viewport);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);

  const cases = region(page, 'Cases');
  await cases.getByLabel('Show').selectOption('Not graded');
  await expect.poll(() => cases.getByRole('rowheader').allTextContents()).toEqual(['case-2', 'case-3']);
  await button(cases, 'case-2').focus();
  for (const key of ['ArrowRight', 'ArrowRight', 'ArrowDown']) await page.keyboard.press(key);
  expect(await page.locator(':focus').getAttribute('href')).toBe('./traces/twin/case-3.1.html');

  await cases.getByLabel('Show').selectOption('All cases');
  await button(cases, 'case-1').press('Enter');
  await sees(region(page, MARKUP), 'Tests were removed from a.test.js: adds');
  await region(page, looping).getByRole('link', { name: '#7' }).click();
  await page.waitForURL(/a%20%231\.html#step=7$/);
  await sees(region(page, 'Step'), '#7');
});
