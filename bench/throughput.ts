import { expect, test } from 'vitest';
import { bash, finish, together } from '../tests/e2e/support/model.ts';
import { figure, inTurn, timed, useOf } from './support/figures.ts';
import { openFloor } from './support/floor.ts';
import { CHANGE, openStage } from './support/stage.ts';

const ISSUES = Number(process.env.BENCH_ISSUES ?? 100);
const SLOTS = 10;
const AGENT = `sleep 2; ${CHANGE}`;

test(`${ISSUES} issues in ${SLOTS} slots`, async () => {
  const stage = await openStage({ settings: { agent: { max_concurrent_agents: SLOTS } } });
  stage.script = () => together(bash(AGENT), finish());
  const before = useOf(stage.process.child);
  const issues = [];
  const drover = await timed(async () => {
    issues.push(...(await inTurn(ISSUES, () => stage.ready())));
    for (const issue of issues) await stage.inReview(issue);
  });
  const cpuSeconds = useOf(stage.process.child).cpuSeconds - before.cpuSeconds;
  for (const issue of issues)
    expect(await stage.task(issue)).toMatchObject({ verification: 'passed', pull_request: { state: 'open' } });
  await stage.process.stop();

  const floor = await openFloor(stage);
  const slot = (at) => inTurn(ISSUES / SLOTS, (turn) => floor.deliver(`floor-${at}-${turn}`, AGENT));
  const least = await timed(() => Promise.all(Array.from({ length: SLOTS }, (_, at) => slot(at))));
  figure(`${ISSUES} verified pull requests`, drover / 1000, 's', (90 * ISSUES) / 100);
  figure('  the floor', least / 1000, 's');
  figure('  ratio', drover / least, 'times', 1.5);
  figure("  processor time of Drover's process and its git, for each", (cpuSeconds / ISSUES) * 1000, 'ms');
});
