import { describe, expect, it } from 'vitest';
import { githubSite } from './support/github-site.ts';
import { createWorld } from './support/world.ts';
import { wholeStory } from './whole-story.ts';

describe('the whole story', () => {
  it('on GitHub Issues, with a token', async () => {
    const { github } = await wholeStory(githubSite('github'), 'host');
    const created = github.requests.filter(({ operation }) => operation === 'issues/create-label');
    expect(created.map(({ body }) => body.name)).toEqual([
      'Ready',
      'In Progress',
      'Needs Input',
      'In Review',
      'Merging',
    ]);
  });
  it('on GitHub Projects, as an app', () => wholeStory(githubSite('github_project', { asApp: true }), 'host'));
});

it.for([
  ['github', {}, /do not exist yet: Ready, In Progress.*drover start/s, /app-1 is not on the board/],
  ['github_project', { asApp: true }, /the columns are there/, /app-1 is closed/],
])('the doctor tries a %s board', async ([kind, options, columns, removal]) => {
  const world = await createWorld({ site: githubSite(kind, options) });
  const { findings } = JSON.parse((await world.command('doctor', '--live', '--json')).stdout);
  const about = (wanted) => Object.values(findings.find(({ name }) => name === wanted)).join('\n');

  expect(about('Board')).toMatch(columns);
  for (const step of ['File an issue', 'Comment', 'Move', 'Poll']) expect(about(step)).toContain('passed');
  expect(about('Delete the issue')).toMatch(removal);
  expect(world.github.issues.all.filter(({ closed, isDeleted }) => !closed && !isDeleted)).toEqual([]);
});
