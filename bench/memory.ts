import { setTimeout } from 'node:timers/promises';
import { test } from 'vitest';
import { figure, inTurn, print, shown, useOf } from './support/figures.ts';
import { openStage } from './support/stage.ts';

/** V8 gives back what it no longer needs only after some idle time. */
const IDLE_MS = 30_000;
const BATCH = 250;

async function idleMemory({ process }) {
  await setTimeout(IDLE_MS);
  return useOf(process.child).residentMib;
}

test('idle, with all roles in one process', async () => {
  figure('Resident memory, idle', await idleMemory(await openStage()), 'MiB', 150);
});

/** What a container holds is not in Drover's process, so small runs on the host show a leak sooner. */
test('over 1,000 issues', async () => {
  const settings = { sandbox: { kind: 'host' }, agent: { max_concurrent_agents: 10 } };
  const stage = await openStage({ files: 10, repo: { checks: [] }, settings });
  const sizes = await inTurn(1000 / BATCH, async () => {
    const issues = await inTurn(BATCH, () => stage.ready());
    for (const issue of issues) await stage.inReview(issue).then(() => stage.move(issue, 'Done'));
    await stage.reaches(issues.at(-1), 'done');
    return idleMemory(stage);
  });
  print(`Resident memory, idle, after each ${BATCH} issues`, sizes.map((size) => shown(size, 'MiB')).join(', '));
  figure('  after 1,000', sizes.at(-1), 'MiB', 150);
});
