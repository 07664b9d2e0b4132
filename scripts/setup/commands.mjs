import { join } from 'node:path';
import { BIN, ensureBuilt } from './build.mjs';
import { ensureDependencies } from './dependencies.mjs';
import { importFile, root } from './project.mjs';
import { hasDockerEngine, hasRedisProgram, offerRedis } from './redis.mjs';

export async function start(args) {
  await ensureDependencies();
  await ensureBuilt();
  if (!process.env.REDIS_URL && !(await hasRedisProgram()) && !(await hasDockerEngine())) {
    await offerRedis('Drover needs Redis, and found no Redis program, no REDIS_URL and no running Docker engine.');
  }
  await become(BIN, ['demo', ...args]);
}

/** With no arguments, it leaves out the end-to-end tests. */
export async function test(args) {
  await ensureDependencies();
  await ensureBuilt();
  if (!(await hasRedisProgram()))
    await offerRedis('The tests start Redis servers of their own, and found no Redis program.');
  process.chdir(root);
  await become('node_modules/vitest/vitest.mjs', ['run', ...(args.length > 0 ? args : ['--project=parts'])]);
}

/** Runs a program in this process. As a child it would get each Ctrl-C twice, and outlive a killed parent. */
function become(path, args) {
  process.argv = [process.execPath, join(root, path), ...args];
  return importFile(path);
}
