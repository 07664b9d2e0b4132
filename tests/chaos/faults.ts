import { once, setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { pause } from '../../support/backoff.ts';
import { containersOf, removeContainer } from '../e2e/crashes/containers.ts';
import { diceFor } from './dice.ts';

const LINEAR_WRITES = ['commentCreate', 'commentUpdate', 'issueUpdate', 'reactionCreate', 'attachmentCreate'];
const GITHUB_WRITES = ['pulls/create', 'pulls/update', 'pulls/request-reviewers', 'issues/create-comment'];
const MOST_EASILY_DOUBLED = ['commentCreate', 'issues/create-comment'];

/*
 * Each target has a lane of its own, so faults overlap. A lane rests for a number of beats within `beats`, and then
 * takes the next of its `faults`. A fault undoes itself, and returns false if it found nothing to hit.
 */

function processLane(member, { agent, calm }) {
  const { name, role } = member;
  async function kill(dice) {
    await member.process.stop('SIGKILL');
    await setTimeout(dice.between(0, 3_000));
    await member.start();
  }
  async function freeze(dice) {
    // With a reply waiting for it when it wakes, a worker has something to record at once.
    if (role === 'worker' && dice.chance(0.7)) {
      const signal = AbortSignal.any([calm, AbortSignal.timeout(10_000)]);
      await once(agent.calling, member.modelKey, { signal }).catch(() => {});
    }
    member.process.child.kill('SIGSTOP');
    // Locks and leases last six seconds, and sandboxes wait ten for a heartbeat.
    await setTimeout(dice.between(5_000, 15_000));
    member.process.child.kill('SIGCONT');
  }
  return { name, beats: [5, 45], faults: { [`${role} killed`]: kill, [`${role} frozen`]: freeze } };
}

function redisLane({ redis }) {
  async function restart(dice) {
    await redis.kill();
    await setTimeout(dice.pick([0, 1_000, 3_000, 8_000]));
    await redis.start();
  }
  return { name: 'redis', beats: [15, 50], faults: { 'Redis killed': restart } };
}

function containerLane({ runIds }) {
  async function remove(dice) {
    const victim = dice.pick((await containersOf(runIds())).filter(({ state }) => state === 'running'));
    return victim !== undefined && removeContainer(victim);
  }
  return { name: 'containers', beats: [3, 20], faults: { 'container removed': remove } };
}

function serviceLanes(name, service, writes, { calm }) {
  async function limit(dice) {
    const ms = dice.between(2_000, 10_000);
    service.rateLimit(ms, dice.pick(['primary', 'secondary']));
    await setTimeout(ms);
  }
  const drop = (write) => async () => {
    const from = service.requests.length;
    const isHit = ({ operation, fields = [], status }) => [operation, ...fields].includes(write) && status !== 403;
    service.dropNextReply(write);
    while (!service.requests.slice(from).some(isHit)) {
      if (calm.aborted) return false;
      await pause(500, calm);
    }
  };
  return [
    { name, beats: [15, 60], faults: { [`${name} rate-limited`]: limit } },
    ...writes.map((write) => ({
      name: write,
      beats: MOST_EASILY_DOUBLED.includes(write) ? [1, 5] : [0, 40],
      faults: { [`${name} reply dropped`]: drop(write) },
    })),
  ];
}

/** Starts the seed's schedule. `stop` resolves once all that was broken is whole again. */
export function startFaults(seed, { fleet, world, ...others }) {
  const calming = new AbortController();
  const targets = { ...others, calm: calming.signal };
  const lanes = [
    ...fleet.members.map((member) => processLane(member, targets)),
    redisLane(targets),
    containerLane(targets),
    ...serviceLanes('Linear', world.linear, LINEAR_WRITES, targets),
    ...serviceLanes('GitHub', world.github, GITHUB_WRITES, targets),
  ];
  const counts = Object.fromEntries(lanes.flatMap(({ faults }) => Object.keys(faults).map((kind) => [kind, 0])));
  const timeline = [];
  setMaxListeners(lanes.length, calming.signal);

  /** A beat is a second and a model call, so that faults cannot outrun the work on a slow machine. */
  async function rest(beats) {
    const { signal } = calming;
    const calls = world.model.requests.length + beats;
    await pause(beats * 1_000, signal);
    while (world.model.requests.length < calls && !signal.aborted) await pause(1_000, signal);
  }

  async function follow({ name, beats, faults }) {
    const dice = diceFor(seed, name);
    const kinds = Object.keys(faults);
    for (let turn = dice.between(0, kinds.length - 1); ; turn++) {
      await rest(dice.between(...beats));
      if (calming.signal.aborted) return;
      const kind = kinds[turn % kinds.length];
      const from = Date.now();
      if ((await faults[kind](dice)) === false) continue;
      counts[kind]++;
      timeline.push(JSON.stringify({ from, to: Date.now(), kind, name }));
    }
  }

  const errors = [];
  const following = lanes.map((lane) => follow(lane).catch((error) => errors.push(`${lane.name}: ${error.message}`)));
  return {
    counts,
    timeline,
    /** What could not be made whole again, such as a process that would not start. */
    errors,
    async stop() {
      calming.abort();
      await Promise.all(following);
    },
  };
}
