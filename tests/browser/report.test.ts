import { describe, expect, it } from 'vitest';
import { RedisArchive } from '../../adapters/redis/archive.ts';
import { finish, newsIn, textOf, together, write } from '../e2e/support/model.ts';
import { startWorld } from '../e2e/support/world.ts';
import { hasChromium, MARKUP, PHONE, region, sees, signedIn } from './support.ts';

const REVIEWS = ['Please add a test for this.', 'Looks good, but it needs unit tests.', 'Where are the tests?'];

/** The issue about "Broken" fails its check until it is told to go on. */
function script(request) {
  const name = /DRV-\d+/.exec(request.messages[0].text)[0];
  const isProposal = textOf(request).includes('Add a line such as this to `AGENTS.md`');
  if (isProposal) return together(write('AGENTS.md', 'Add tests.\n'), finish());
  if (/Broken/.test(request.messages[0].text)) return together(write('broken', ''), finish());
  const isRound = REVIEWS.some((words) => newsIn(request).includes(words));
  return together(write(`${name}.${isRound ? 'test' : 'txt'}`, `one ${name}\ntwo ${name}\n`), finish());
}

describe.skipIf(!hasChromium)('the report', () => {
  it('follows work to its merge, with a proposal, on the page and after the service has stopped', async () => {
    const world = await startWorld({
      script,
      repo: { checks: ['test ! -e broken'] },
      settings: { delivery: { repairs: 0 } },
    });
    const page = await signedIn(world, PHONE);
    await page.getByRole('link', { name: 'Report' }).click();
    await sees(page, 'Nothing to report yet');

    const issues = [];
    for (const title of ['First', 'Second', 'Third']) issues.push(await world.ready({ title }));
    const broken = await world.ready({ title: `Broken ${MARKUP}` });
    for (const [index, issue] of issues.entries()) {
      await world.reaches(issue, 'review', 1);
      await world.review(issue, { verdict: 'request_changes', body: REVIEWS[index] });
    }
    const { branch } = await world.reaches(issues[0], 'review', 2);
    const head = world.repository.commit(branch, { 'DRV-1.txt': 'one DRV-1\nbetter\n' });
    await world.taskOnce(issues[0], (now) => now.pull_request.head_sha === head && now.verification === 'passed');
    await world.move(issues[0], 'Merging');
    await world.reaches(issues[1], 'review', 2);
    await world.move(issues[1], 'Canceled');

    await region(page, 'Proposals that Drover filed')
      .getByRole('link', { name: /add tests/ })
      .click();
    await sees(page, REVIEWS[2]);
    expect((await world.card('DRV-5')).column).toBe('Backlog');
    await world.move('DRV-5', 'Ready');
    await world.reaches('DRV-5', 'review');
    await world.move('DRV-5', 'Merging');
    await world.reaches('DRV-5', 'done');
    expect(world.repository.read('main', 'AGENTS.md')).toBe('Add tests.');

    await page.goBack();
    await page.getByLabel('Period').selectOption('7d');
    await sees(region(page, 'Totals'), /67%\s+2 of 3/);
    await sees(region(page, 'Totals'), "people rewrote 1 of the agent's lines.");
    await sees(region(page, 'By model'), /33%\s+1 of 3/);
    expect(await page.locator('.report').evaluate(({ scrollWidth }) => scrollWidth)).toBe(PHONE.viewport.width);
    await region(page, 'Failures').getByText('The checks failed').click();
    await region(page, 'Failures').getByRole('link', { name: broken }).click();
    await page.waitForURL(`**/tasks/${broken}`);
    const id = await world.redis.hget('drover:identifiers', broken.toLowerCase());
    const { history } = JSON.parse(await world.redis.hget(`drover:task:${id}`, 'task'));
    expect(history.signs).toMatchObject([{ kind: 'check', subject: 'test ! -e broken' }]);

    const { total } = await world.api('GET', '/report');
    await new RedisArchive(world.redis, 'drover').expireTasksClosedBefore(Date.now());
    expect((await world.task(issues[0])).runs[0].state).toBe('expired');
    await page.close();
    await world.process.stop();
    expect(JSON.parse((await world.command('report', '--json')).stdout).total).toEqual(total);
    expect((await world.command('report', 'drv-1')).stdout).toMatch(/DRV-1 +merged +1 +1 \(2 changed in all\)/);
  });
});
