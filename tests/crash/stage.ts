import { keysFor } from '../../adapters/redis/keys.ts';
import { RedisRunStore } from '../../adapters/redis/run-store.ts';
import { linearAndGitHub } from '../e2e/support/sites.ts';
import { createWorld } from '../e2e/support/world.ts';
import { until } from '../support/until.ts';
import { httpProxy } from './http-proxy.ts';
import { nameOfRedisWrite, nameOfRequest } from './names.ts';
import { processesIn } from './processes.ts';

const PREFIX = 'drover';
const keys = keysFor(PREFIX);
/** A run that has had this many workers since its last step is parked, by design, if this one dies too. */
const LAST_ATTEMPT = 3;
/** Control is spared once the worker has waited this long for it, well before git would give up. */
const WORKERS_PATIENCE_MS = 20_000;
/** Longer than Drover puts off an edit of the status comment that tells something new. */
const SOON_MS = 3_000;
const QUIET_POLLS = 3;
/** One wait can span dozens of restarts. */
const WAIT_MS = 600_000;

/**
 * A world with a control process and a worker, whose every write passes a proxy. There `sideToKill(point)` may answer
 * `before` or `after`: the writer is then killed, and another takes its place. `signal` ends any wait.
 */
export async function openStage({ sideToKill, signal, ...options }) {
  const world = await createWorld({ ...options, site: linearAndGitHub });
  const { redis, linear, github, model } = world;
  const store = new RedisRunStore(redis, PREFIX, { now: Date.now });
  const processes = processesIn(world, (process, changes, send) => {
    const attempts = Math.max(...changes.map(({ after }) => Number(after.get('attempts') ?? 0)));
    return pass(process, { ...nameOfRedisWrite(changes), attempts }, send);
  });
  const kills = [];
  /** How often each write has been made. After a kill one may be a repeat, so its number is no longer known. */
  const counts = { control: new Map(), worker: new Map() };
  let scene = 'start';
  let quietSince = 0;
  let workerWaitsSince = Number.POSITIVE_INFINITY;

  async function journal() {
    const ids = (await redis.keys(keys.run('*'))).sort().map((key) => key.slice(keys.run('').length));
    return (await Promise.all(ids.map((id) => store.journal(id)))).flatMap(({ entries }) => entries);
  }

  const recordedCalls = async () => (await journal()).filter(({ type }) => type === 'model_call').length;

  /** A point at which a process is spared is left for another story. */
  async function mustSpare({ role }, { attempts = 0 }) {
    if (kills.length === 0) return false;
    if (role === 'control') return Date.now() - workerWaitsSince > WORKERS_PATIENCE_MS;
    const runs = await Promise.all((await redis.keys(keys.run('*'))).map((key) => redis.hgetall(key)));
    return Math.max(attempts, ...runs.map((run) => (run.ended ? 0 : Number(run.attempts ?? 0)))) >= LAST_ATTEMPT;
  }

  /** Returns whether the writer lives to see the reply. */
  async function pass(process, write, send) {
    const { role } = process;
    const moment = write.isRoutine ? 'routine' : `${scene}, ${await recordedCalls()} replies`;
    const isSpared = await mustSpare(process, write);
    if (process.isDoomed) return false;

    const name = `[${moment}] ${role}: ${write.name}`;
    const number = (counts[role].get(name) ?? 0) + 1;
    const point = write.isRoutine || number === 1 ? name : `${name} #${number}`;
    const side = isSpared ? null : sideToKill(point);
    process.isDoomed = side !== null;
    if (side !== 'before') {
      counts[role].set(name, number);
      await send();
    }
    if (side || !write.isRoutine) quietSince = linear.requests.length;
    if (!side) return true;

    await processes.kill(process);
    kills.push({ side, point, modelKey: process.modelKey, recordedCalls: await recordedCalls() });
    for (const [made] of counts[role]) counts[role].set(made, Number.NaN);
    await processes.start(role);
    return false;
  }

  async function eventually(condition) {
    await until(() => signal.aborted || processes.fallen() || condition(), WAIT_MS);
    signal.throwIfAborted();
    const fallen = processes.fallen();
    if (fallen) throw new Error(`The ${fallen.role} process ended by itself.`);
  }

  /** Whether control has done all that it can, and its polls bring no more news. */
  async function isAtRest() {
    const due = await redis.zcount(keys.due, 0, Date.now() + SOON_MS);
    const { isUp, isDoomed } = processes.current.control;
    if (!isUp || isDoomed) quietSince = linear.requests.length;
    return due === 0 && linear.requests.length >= quietSince + QUIET_POLLS;
  }

  /** The worker's requests wait for control to catch up. Otherwise a run would be over while control restarts. */
  async function holdBack(worker) {
    workerWaitsSince = Date.now();
    await until(() => worker.isDoomed || isAtRest(), WAIT_MS);
    workerWaitsSince = Number.POSITIVE_INFINITY;
  }

  function behindProxy(service, url, role) {
    return httpProxy(url, async (request, send) => {
      const process = processes.current[role];
      if (role === 'worker') await holdBack(process);
      if (process.isDoomed) return false;
      const write = nameOfRequest(service, request);
      return write ? pass(process, write, send) : send().then(() => true);
    });
  }

  const forge = { ...world.settings.repo.forge, api_url: await behindProxy('GitHub', github.apiUrl, 'control') };
  world.configure({
    tracker: { provider: { endpoint: await behindProxy('Linear', linear.url, 'control') } },
    repos: [{ ...options.repo, url: await behindProxy('git', github.cloneUrl, 'worker'), forge }],
    models: { default: { base_url: await behindProxy('model', model.url, 'worker') } },
  });

  return {
    ...world,
    start: processes.start,
    stop: processes.stop,
    output: processes.output,
    /** Each is `{ side, point, modelKey, recordedCalls }`, the last being how many replies were in the journal. */
    kills,
    /** Every entry of every run, oldest first. */
    journal,
    /** Says how far the story has come. The same change in another scene is another point. */
    enter(name) {
      scene = name;
    },
    async restOnce(condition) {
      await eventually(condition);
      await eventually(isAtRest);
    },
  };
}
