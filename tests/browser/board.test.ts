import { describe, expect, it } from 'vitest';
import { byTitle } from '../e2e/runs/support.ts';
import { bash, deliver, held } from '../e2e/support/model.ts';
import { linearAndGitHub } from '../e2e/support/sites.ts';
import { startWorld } from '../e2e/support/world.ts';
import { until } from '../support/until.ts';
import { button, hasChromium, PHONE, region, sees, signedIn } from './support.ts';

describe.skipIf(!hasChromium)('the board', () => {
  it('is a live view of Linear, with links, stop, retry and approve', async () => {
    const first = held(bash('echo risky'));
    const world = await startWorld({
      site: linearAndGitHub,
      script: byTitle({ Greet: [first, deliver, deliver] }),
      settings: { permissions: { commands: { 'echo risky': 'ask' } } },
    });
    const page = await signedIn(world);
    await sees(page, 'Move an issue to Todo in Linear');
    expect(await button(page, 'New card').count()).toBe(0);

    const issue = await world.ready({ title: 'Greet' });
    await first.reached;
    const link = region(page, 'In Progress').getByRole('link', { name: `Open ${issue} on its board` });
    expect(await link.getAttribute('href')).toBe((await world.task(issue)).url);
    expect(await page.locator('[draggable=true]').count()).toBe(0);
    await button(page, `Stop ${issue}`).click();
    await world.reaches(issue, 'stopped');
    first.release();
    await button(page, `Retry ${issue}`).click();

    await button(page, 'Decide').click();
    await sees(page.getByRole('dialog'), 'Run: echo risky');
    const { id } = (await world.task(issue)).approval;
    const sent = page.waitForRequest(/\/commands$/);
    await button(page, 'Approve').click();
    expect((await sent).postDataJSON()).toEqual({ command: 'approve', approval: id });
    await sees(region(page, 'In Review'), 'Checks passed');
    expect(await page.getByRole('dialog').count()).toBe(0);

    await page.keyboard.press('o');
    await sees(region(page, 'Rate limits'), /linear/i);
    await sees(region(page, 'Workers'), `pid ${world.process.child.pid}`);
    await region(page, 'Needs a person').getByRole('link', { name: 'Review', exact: true }).click();
    await sees(region(page, 'Files'), 'Changed.');
    await page.getByRole('link', { name: 'Open the pull request' }).waitFor();
    expect(await button(page, 'Merge').count()).toBe(0);

    world.configure({ budget: { isue_usd: 1 } });
    await page.getByRole('link', { name: 'Workflow error' }).click();
    await sees(page, 'isue_usd');
  });

  it('can be worked with a keyboard alone, and with a finger', async () => {
    const world = await startWorld();
    const issue = await world.file({ title: 'Greet' });
    const page = await signedIn(world, { expected: /status of 4\d\d/ });
    await sees(page, 'Greet');

    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('m');
    await page.keyboard.press('8');
    await world.inColumn(issue, 'Canceled');
    await region(page, 'Canceled').locator('a:focus').waitFor();
    await page.keyboard.press('Enter');
    await sees(page, 'No description.');

    await page.keyboard.press('e');
    await page.getByRole('textbox', { name: 'Title' }).press('End');
    await page.keyboard.type(' both of them');
    await page.getByRole('textbox', { name: 'Blocked by' }).fill('NO-9');
    await page.keyboard.press('Enter');
    await sees(page.getByRole('alert'), 'NO-9');
    await world.edit(issue, { description: 'Edited meanwhile.' });
    await page.getByRole('textbox', { name: 'Blocked by' }).clear();
    await page.keyboard.press('Enter');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(await world.api('GET', `/board/issues/${issue}`)).toMatchObject({
      title: 'Greet both of them',
      description: 'Edited meanwhile.',
    });

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.keyboard.press('t');
    await until(async () => (await background()) !== light);
    await page.keyboard.press('?');
    await sees(page.getByRole('dialog'), 'Move the card');

    const phone = await signedIn(world, PHONE);
    await button(phone, `Move ${issue}`).tap();
    await phone.getByRole('menuitemradio', { name: 'Backlog' }).tap();
    await world.inColumn(issue, 'Backlog');
    expect(await phone.evaluate(() => document.body.scrollWidth)).toBe(PHONE.viewport.width);
  });
});
