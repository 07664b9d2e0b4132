/** A busy board for pictures: real runs of a scripted model on a small repository. */

import { byTitle } from '../../e2e/runs/support.ts';
import { ask, bash, call, finish, held, together, write } from '../../e2e/support/model.ts';
import { createWorld } from '../../e2e/support/world.ts';
import { createRepository } from '../../support/repository.ts';

const SLUG = `/** The part of an entry's address that is made from its title. */
export function slug(title) {
  return title.toLowerCase().replaceAll(' ', '-');
}
`;

const testOf = (name, title, expected) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { slug } from '../src/slug.js';

test('${name}', () => {
  assert.equal(slug('${title}'), '${expected}');
});
`;

const FILES = {
  'package.json': '{ "type": "module" }\n',
  'README.md': '# Changelog\n\nPublishes release notes as pages and as a feed.\n',
  'src/slug.js': SLUG,
  'test/slug.test.js': testOf('joins words', 'Dark mode', 'dark-mode'),
};

const TEST = 'node --test --test-reporter=spec';
const edit = (old, replacement) => call('edit', { path: 'src/slug.js', old, new: replacement });
const read = (path) => call('read', { path });
const plan = (done, ...texts) =>
  call('plan', {
    steps: texts.map((text, at) => ({ text, status: at < done ? 'done' : at === done ? 'in_progress' : 'pending' })),
  });
const STEPS = ['Reproduce it with a test', 'Strip accents and punctuation', 'Run the whole suite'];

/** Gives each reply the size and the pace of a real one. */
function lifelike(script) {
  return async (request) => {
    const turn = request.messages.length;
    const output = 180 + ((turn * 137) % 420);
    await new Promise((resolve) => setTimeout(resolve, output));
    return { usage: { input: 9200 + turn * 1370, cached: turn * 1100, output }, ...(await script(request)) };
  };
}

export async function showcase() {
  const steered = held({
    text: 'The test fails as reported.',
    ...together(
      plan(1, ...STEPS),
      edit('title.toLowerCase()', "title.normalize('NFD').replace(/\\p{M}/gu, '').toLowerCase()"),
    ),
  });
  const small = (path) => [write(path, 'export {};\n'), finish()];
  const scripts = {
    'Titles with accents produce broken links': [
      {
        text: 'I will find where addresses are made.',
        ...together(call('search', { pattern: 'slug' }), read('src/slug.js')),
      },
      together(
        plan(0, ...STEPS),
        write('test/accents.test.js', testOf('drops accents', 'Café, déjà vu!', 'cafe-deja-vu')),
      ),
      bash(TEST),
      steered,
      bash('git push origin HEAD'),
      bash(TEST),
      {
        text: 'Accents are gone, but the comma and the exclamation mark remain.',
        ...edit(".replaceAll(' ', '-');", "\n    .replace(/[^a-z0-9]+/g, '-')\n    .replace(/^-|-$/g, '');"),
      },
      together(bash(TEST), plan(3, ...STEPS)),
      finish(
        '`slug` now strips accents, and turns each run of punctuation into one hyphen.\n\n- `Café, déjà vu!` becomes `cafe-deja-vu`\n- Plain titles keep their addresses',
        { title: 'Strip accents and punctuation from slugs' },
      ),
    ],
    'Add an Atom feed for each product': [
      together(plan(1, 'Read the page templates', 'Write the feed', 'Validate it'), read('README.md')),
      write('src/feed.js', 'export {};\n'),
      held(finish()),
    ],
    'Cache rendered pages between builds': [bash('git log --oneline -- src'), held(finish())],
    'Paginate the archive': [
      read('README.md'),
      ask('Should `/archive` keep showing **every** entry, with pages under `/archive/2`, or become the first page?'),
    ],
    'Run the tests on Node 24 in CI': [write('.github/workflows/test.yml', 'on: push\n'), finish()],
    'Escape ampersands in the sitemap': small('src/sitemap.js'),
    'Show the release date on each entry': small('src/date.js'),
    'Import entries from GitHub releases': [{ status: 400, message: 'This request was refused by the provider.' }],
  };
  const world = await createWorld({
    script: lifelike(byTitle(scripts)),
    repository: createRepository(FILES),
    repo: { checks: ['node --test'] },
    settings: {
      permissions: { commands: { 'git push*': 'deny' } },
      models: { default: { price: { input: 3, cached: 0.3, output: 15 } } },
    },
  });
  const process = await world.start();

  async function fill({ withFailure = false } = {}) {
    const [accents, feed, cache, archive, ci, sitemap, date, failing] = Object.keys(scripts);
    const description =
      'The entry **Café, déjà vu!** is published at `/café,-déjà-vu!`, which breaks in mail clients.\n\nAddresses should hold only:\n\n- lower-case letters and digits\n- single hyphens between words';
    const ids = {
      accents: await world.ready({ title: accents, description, labels: ['bug'], priority: 1 }),
      date: await world.ready({ title: date }),
      archive: await world.ready({ title: archive, priority: 3 }),
      ci: await world.ready({ title: ci, labels: ['ci'] }),
      sitemap: await world.ready({ title: sitemap, labels: ['bug'], priority: 2 }),
      feed: await world.ready({ title: feed, labels: ['feature'], priority: 2 }),
      cache: await world.ready({ title: cache, labels: ['performance'] }),
    };
    await world.ready({ title: 'Link the feed from every page', blockedBy: [ids.feed] });
    await world.file({ title: 'Search across all entries', labels: ['feature'], priority: 3 });
    await world.file({ title: 'Document the front matter', labels: ['docs'], priority: 4 });
    if (withFailure) ids.failing = await world.ready({ title: failing });
    await steered.reached;
    await world.comment(ids.accents, 'Keep the addresses of plain titles as they are.');
    await world.reaches(ids.date, 'review');
    await world.move(ids.date, 'Merging');
    await world.reaches(ids.date, 'done');
    steered.release();
    for (const id of [ids.accents, ids.sitemap]) await world.inColumn(id, 'In Review');
    for (const id of [ids.archive, ids.ci]) await world.inColumn(id, 'Needs Input');
    return ids;
  }
  return { ...world, process, fill };
}
