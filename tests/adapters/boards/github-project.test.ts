import { expect, it, onTestFinished, vi } from 'vitest';
import { identifierOf } from '../../../adapters/boards/github/names.ts';
import { Pace } from '../../../adapters/boards/github/pace.ts';
import { Misconfiguration, Outage } from '../../../core/errors.ts';
import { chooseRepo } from '../../../core/task/choices.ts';
import { AUTOMATION } from '../../doubles/github/tracker.ts';
import { failureOf, idsOf } from './drivers.ts';
import { githubBoard, idOf } from './github-drivers.ts';

async function projectBoard(options) {
  const world = await githubBoard('github_project', options);
  function card(status, fields) {
    const issue = world.issues.file(fields);
    world.issues.setStatus(issue, status);
    return issue;
  }
  return { ...world, card };
}

it('gives the issues of every repository, and passes over drafts, pull requests and what it may not see', async () => {
  const { issues, card, poll } = await projectBoard({ otherRepos: ['acme/lib', 'other/app'] });
  const cards = ['acme/app', 'acme/lib', 'other/app'].map((repo) => card('Ready', { repo }));
  for (const type of ['DraftIssue', 'PullRequest', 'Redacted']) issues.addOtherItem(type, 'Ready');
  const found = (await poll()).issues;
  expect(found.map(({ identifier, repository }) => [identifier, repository])).toEqual([
    ['app-1', 'acme/app'],
    ['lib-1', 'acme/lib'],
    ['other.app-1', 'other/app'],
  ]);
  expect(identifierOf({ repo: 'acme/other.app', number: 1 }, 'acme')).toBe('acme.other.app-1');

  issues.comment(cards[1], 'On the project');
  issues.comment(issues.file(), 'Not on it');
  expect((await poll()).comments).toMatchObject([{ issueId: found[1].id, body: 'On the project' }]);
});

it('sends an item to the entry for its repository, where labels choose only between those of a monorepo', () => {
  const hosted = (repo, ...labels) => ({ url: `https://github.com/${repo}`, forge: { kind: 'github', repo }, labels });
  const mirrored = { url: 'git@git.example:acme/docs.git', forge: { kind: 'local' }, labels: [] };
  const repos = [hosted('Acme/App', 'web'), hosted('acme/lib', 'a'), hosted('acme/lib', 'b'), mirrored];
  const choose = (repository, ...labels) => repos.indexOf(chooseRepo({ repository, labels }, repos));
  expect([choose('acme/app', 'a'), choose('acme/lib', 'b', 'web'), choose('acme/docs')]).toEqual([0, 2, 3]);
  expect(() => choose('acme/other', 'web')).toThrow('belongs to acme/other, which the workflow does not list');
});

it('an item that is archived or removed is gone, and one that is put back is the same issue', async () => {
  const { issues, card, poll, board } = await projectBoard();
  const [archived, removed] = [card('In Review'), card('In Review')];
  const ids = [archived, removed].map(idOf);
  await poll(ids);
  issues.itemOf(archived).isArchived = true;
  issues.project.items.pop();
  expect(await poll(ids)).toMatchObject({ issues: [], gone: ids });
  issues.setStatus(removed, 'Ready');
  expect(await board.issue(ids[1])).toMatchObject({ column: 'Ready' });
});

it('a card in Done blocks nothing, and a closed issue leaves the column that it was in', async () => {
  const { issues, card, board } = await projectBoard();
  const blocked = card('Merging', { blockedBy: [card('Done'), card('Backlog')] });
  expect((await board.issue(idOf(blocked))).blockers).toMatchObject([{ identifier: 'app-2' }]);
  issues.close(blocked);
  const { column } = await board.issue(idOf(blocked));
  await board.ensureColumn(idOf(blocked), column, column);
  expect(issues.itemOf(blocked).status).toBe('Done');
});

it('files one follow-up, though the reply to each of its writes is lost', async () => {
  const { github, issues, card, open } = await projectBoard();
  const id = idOf(card('Ready'));
  const file = () => open().ensureFollowUp(id, 'a', { title: 'Later', description: '' }, { ready: 'Ready' });
  for (const call of ['issues/create', 'AddItem', 'SetStatus']) {
    github.dropNextReply(call);
    await expect(file()).rejects.toThrow(Outage);
  }
  expect(await file()).toMatchObject({ identifier: 'app-2', column: 'Backlog' });
  expect([issues.all.length, issues.project.items.length]).toEqual([2, 2]);
});

it.for([
  ['a member', {}, 'stranger', 'reviewer', 'member'],
  ['a workflow, in the name of a member', {}, 'stranger', AUTOMATION, 'bot'],
  ["someone unnamed, on a stranger's issue", { isOld: true }, 'stranger', 'reviewer', undefined],
  ["someone unnamed, on a member's issue", { isOld: true }, 'reviewer', 'reviewer', 'member'],
  ['someone unnamed, in a private repository', { isOld: true, isPrivate: true }, 'stranger', 'reviewer', 'member'],
])('a move by %s', async ([, options, author, mover, standing]) => {
  const { issues, poll } = await projectBoard(options);
  issues.setStatus(issues.file({ by: author }), 'Ready', mover);
  expect((await poll()).issues.map(({ provenance }) => provenance.moves.map(({ by }) => by?.standing))).toEqual([
    [standing],
  ]);
});

it("waits for a move's event, and does not take an earlier move's for it", async () => {
  const { issues, card, poll } = await projectBoard();
  const issue = card('Ready', { by: 'stranger' });
  issues.pass(600);
  await poll();
  issues.setEventsLag(true);
  for (const status of ['Backlog', 'Ready']) issues.setStatus(issue, status, AUTOMATION);
  expect((await poll()).issues).toEqual([]);
  issues.pass(20);
  expect((await poll()).issues).toMatchObject([{ provenance: { moves: [{ by: null }] } }]);
});

it('a scan costs a point for 100 items, and rests when points are short, while comments still arrive', async () => {
  const { github, issues, card, poll } = await projectBoard();
  const [live, moved] = Array.from({ length: 250 }, () => card('In Review'));
  const look = () => poll([idOf(live)]);
  issues.pass(600);
  for (let polls = 0; polls < 2; polls++) await look();
  const [rest, graphql] = [github.restPoints, github.graphqlPoints];
  await look();
  expect([github.restPoints - rest, github.graphqlPoints - graphql]).toEqual([0, 4]);

  github.spendPoints(4_970);
  await look();
  issues.setStatus(moved, 'Ready');
  issues.comment(live, 'Meanwhile');
  const resting = await look();
  expect([idsOf(resting.issues), resting.comments.length]).toEqual([[idOf(live)], 1]);
  expect(github.requests.filter(({ operation }) => operation === 'Scan')).toHaveLength(4 * 3);

  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 });
  onTestFinished(() => vi.useRealTimers());
  expect(idsOf((await look()).issues)).toContain(idOf(moved));
});

it("a card that a webhook names is read while the scan rests, unless it is another project's", async () => {
  const { github, issues, card, poll } = await projectBoard();
  const [ours, theirs] = [card('Backlog'), card('Backlog')];
  github.spendPoints(4_995);
  await poll();
  const scans = () => github.requests.filter(({ operation }) => operation === 'Scan').length;
  const before = scans();
  for (const issue of [ours, theirs]) issues.setStatus(issue, 'Ready');
  issues.itemOf(theirs).projectId = 'PVT_2';

  expect((await poll()).issues).toEqual([]);
  const look = await poll([ours, theirs].map((issue) => issues.itemOf(issue).id));
  expect(look).toMatchObject({ issues: [{ id: idOf(ours), column: 'Ready' }], gone: [] });
  expect(scans()).toBe(before);
});

it.for([
  [2, 720],
  [10, 290],
  [50, 58],
])('a scan of %i points, tried every five seconds, is made %i times in the first hour', ([cost, scans]) => {
  const pace = new Pace();
  let [made, remaining] = [0, 5_000];
  for (let now = 0; now < 3_600_000; now += 5_000) {
    if (!pace.allows(now + 1e12)) continue;
    made++;
    remaining -= cost;
    pace.charge({ cost, limit: 5_000, remaining, resetAt: new Date(1e12 + 3_600_000).toISOString() }, now + 1e12);
  }
  expect(made).toBe(scans);
});

it.for([
  [{ settings: { number: 8 } }, /no project 8 of acme/, '`number`'],
  [{ settings: { owner: 'acne' } }, /no project 7 of acne/, '`owner`'],
  [{ scopes: 'repo' }, /required scopes/, '`project`'],
  [{ permission: 'read' }, /may not change/, 'tracker.provider.token'],
  [{ settings: { columns: { ready: 'Redy' } } }, /Did you mean "Ready"\? Valid choices: Backlog/, 'tracker.columns'],
])('connecting says what to change: %j', async ([options, message, key]) => {
  const error = await failureOf((await projectBoard(options)).board.connect());
  expect(error).toBeInstanceOf(Misconfiguration);
  expect(error).toMatchObject({ message: expect.stringMatching(message), fix: expect.stringContaining(key) });
});
