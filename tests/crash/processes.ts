import { scratchDir } from '../support/scratch.ts';
import { runProgram } from './program.ts';
import { redisProxy } from './redis-proxy.ts';

/** A key that must be renewed sooner than this is a lease or a lock. */
const LEASE_MS = 10_000;

/**
 * Keeps one process for each role, each on an empty disk and with a model key of its own. Their Redis writes go to
 * `intercept(process, changes, send)`. Nothing that a process sends may take effect once it `isDoomed`.
 */
export function processesIn(world, intercept) {
  const proxy = redisProxy(world.redis);
  const current = {};
  let started = 0;
  let output = '';
  let isStopped = false;

  async function start(role) {
    const process = { role, modelKey: `sk-key-of-process-${++started}`, leases: new Set(), isDoomed: false };
    const socket = await proxy.listen((changes, send) => {
      for (const { key, ttlMs } of changes) if (ttlMs > 0 && ttlMs < LEASE_MS) process.leases.add(key);
      return intercept(process, changes, send);
    });
    if (isStopped) return;
    const cwd = scratchDir();
    const args = ['start', world.workflowFile, '--role', role, '--port', '0', '--data-dir', cwd];
    process.run = runProgram(args, {
      cwd,
      env: { ...world.env, REDIS_URL: socket, MODEL_KEY: process.modelKey },
      onOutput(text) {
        output += text;
        process.isUp ||= text.includes('Drover is running');
      },
    });
    current[role] = process;
  }

  async function kill(process) {
    process.isDoomed = true;
    await process.run.kill();
    // As if the time had passed in which they run out.
    for (const key of process.leases) await world.redis.del(key);
  }

  return {
    current,
    start,
    kill,
    /** All that any of them has printed. */
    output: () => output,
    /** One that has ended though the test did not end it. */
    fallen: () => Object.values(current).find(({ isDoomed, run }) => !isDoomed && run.hasEnded()),
    async stop() {
      isStopped = true;
      await Promise.all(Object.values(current).map(kill));
    },
  };
}
