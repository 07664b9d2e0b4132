import { expect, it } from 'vitest';
import { hasDocker } from '../../support/docker.ts';
import { until } from '../../support/until.ts';
import { bash, finish, held, textOf, write } from '../support/model.ts';
import { createWorld } from '../support/world.ts';
import { containersOf } from './containers.ts';

const ISSUES = 40;
const CAP = 3;

/** The most runs that were ever between their first entry and their last at one time. */
function mostAtOnce(journals) {
  const spans = journals.map((events) => [events[0].at, events.at(-1).at]);
  return Math.max(...spans.map(([moment]) => spans.filter(([from, to]) => from <= moment && moment < to).length));
}

it.skipIf(!hasDocker)(
  'hog: 40 issues on two workers never pass a cap of 3, and too much memory fails only the step that took it',
  async () => {
    const isHog = (request) => textOf(request).includes('Eat memory');
    const firstStep = held((request) => bash(isHog(request) ? 'tail /dev/zero' : 'true'));
    const world = await createWorld({
      settings: { agent: { max_concurrent_agents: CAP }, sandbox: { kind: 'docker', memory: '256m' } },
      script: [firstStep, write('greeting.txt', 'Hello\n'), finish()],
    });
    const { requests } = world.model;
    await Promise.all([world.start(), world.start({ role: 'worker' })]);
    const issues = [];
    for (let n = 0; n < ISSUES; n++) issues.push(await world.ready({ title: n === 1 ? 'Eat memory' : 'Greet' }));
    for (const issue of issues) await world.taskOnce(issue, ({ runs }) => runs.length === 1);
    await until(() => requests.length >= CAP);
    firstStep.release();

    const runIds = [];
    for (const issue of issues) {
      const { runs, verification } = await world.reaches(issue, 'review', 1);
      expect(verification).toBe('passed');
      runIds.push(runs[0].id);
    }
    const journals = await Promise.all(runIds.map(world.events));
    expect(mostAtOnce(journals)).toBe(CAP);

    const entries = (type) => journals.flat().filter((event) => event.type === type);
    expect(entries('tool_call').filter(({ data }) => data.is_error)).toHaveLength(1);
    expect(entries('prepared')).toHaveLength(ISSUES);
    expect(textOf(requests.findLast(isHog))).toContain("killed for passing the sandbox's memory limit");
    expect(requests).toHaveLength(3 * ISSUES);
    expect(await containersOf(runIds)).toEqual([]);
  },
);
