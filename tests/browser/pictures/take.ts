import { it } from 'vitest';
import { packageFile } from '../../../support/package-files.ts';
import { region, sees, signedIn } from '../support.ts';
import { showcase } from './showcase.ts';

it('takes the pictures for the docs', async () => {
  const world = await showcase();
  const { accents } = await world.fill();
  const page = await signedIn(world, { viewport: { width: 1280, height: 500 }, deviceScaleFactor: 1.5 });
  const take = (name) => page.screenshot({ path: packageFile(`docs/images/${name}.png`), animations: 'disabled' });

  await sees(page, 'write: src/feed.js');
  await take('board');

  await page.setViewportSize({ width: 1280, height: 760 });
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.goto(`${world.origin()}/tasks/${accents}/runs`);
  await page
    .getByRole('option', { name: /^\d+ edit/ })
    .last()
    .click();
  await sees(region(page, 'Step'), 'src/slug.js');
  await take('run');
});
