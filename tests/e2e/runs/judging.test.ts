import { expect, it } from 'vitest';
import { createRepository } from '../../support/repository.ts';
import { bash, finish, together } from '../support/model.ts';
import { startWorld } from '../support/world.ts';
import { byTitle, newsFor, noticesOnce, recorded, settles } from './support.ts';

const GRANTED = 'granted-marker-of-the-test';
const LOOKALIKE = `ghp_${'a1B2'.repeat(9)}`;
const done = (command, ...words) => together(bash(command), finish(...words));

it('sends secrets and outsize files back, asks about lookalikes and links, and points out weakened checks', async () => {
  const tests = "it('adds', () => {});\nit('`@crowd` <img src=x>', () => {});\n";
  const world = await startWorld({
    repository: createRepository({ 'a.test.js': tests, 'check.sh': 'true\n' }),
    repo: { checks: ['sh check.sh'] },
    env: { DEPLOY_KEY: GRANTED },
    settings: { permissions: { secrets: ['DEPLOY_KEY'], paths: { docs: 'allow' } } },
    script: byTitle({
      Secrets: [
        done('echo "key: $DEPLOY_KEY" | base64 >config.txt'),
        done('rm config.txt; touch "$DEPLOY_KEY.txt"'),
        done('rm ./*.txt; head -c 53000000 /dev/zero >zeros'),
        done(
          `rm zeros; mkdir docs; printf '\\n%s%s\\n' ghp_ ${LOOKALIKE.slice(4)} >docs/example; ln -s /etc/hosts hosts`,
        ),
      ],
      Tests: [
        done('sed -i.old 2d a.test.js; rm ./*.old'),
        done("sed -i.old 's/it(/it.only(/' a.test.js; rm ./*.old; echo : >check.sh"),
      ],
    }),
  });
  const [secrets, weakened] = [await world.ready({ title: 'Secrets' }), await world.ready({ title: 'Tests' })];

  expect(await settles(world, secrets, 'waiting')).toMatchObject({ reason_code: 'approval' });
  expect(newsFor(world, 'Secrets').slice(1)).toEqual([
    expect.stringMatching(/holds a secret.*\n\nconfig\.txt\n/s),
    expect.stringMatching(/holds a secret.*The name of a new file/s),
    expect.stringContaining('zeros takes 51 MiB, and the limit is 50 MiB.'),
  ]);
  const [notice] = await noticesOnce(world, secrets, 1);
  expect(notice).toContain('- change `hosts (a link that leaves the repository)`');
  expect(notice).toContain('- push `docs/example:2 (looks like a secret: github)`');
  await world.comment(secrets, '@drover approve');
  const { branch } = await settles(world, secrets, 'review', 2);
  expect(world.repository.read(branch, 'docs/example')).toBe(LOOKALIKE);
  const rulings = await recorded(world, secrets, 'ruling');
  expect(rulings.map(({ pattern, result }) => `${pattern} ${result}`)).toEqual([
    'secrets denied',
    'secrets denied',
    'size denied',
    'links asked',
    'secrets asked',
    'docs allowed',
    'links approved',
    'secrets approved',
  ]);
  expect(JSON.stringify([rulings, await world.card(secrets)])).not.toMatch(new RegExp(`${GRANTED}|${LOOKALIKE}`));
  expect((await world.pull(secrets)).body).not.toContain('Look closely');

  await settles(world, weakened, 'review');
  await world.review(weakened, { verdict: 'request_changes', body: 'Once more.' });
  await settles(world, weakened, 'review', 2);
  expect((await world.pull(weakened)).body).toContain(
    [
      '- Tests removed or renamed in `a.test.js`: `` `@crowd` <img src=x> ``',
      "- Tests skipped, or others singled out, in `a.test.js`: `it.only('adds', () => {});`",
      '- What the checks run is changed in `check.sh`',
    ].join('\n'),
  );
});
