import { randomBytes, randomUUID } from 'node:crypto';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { Misconfiguration, messageOf, Refusal } from '../../../core/errors.ts';
import type { Log } from '../../../core/ports/log.ts';
import { findDockerEngine, isEngineUp } from '../../../support/docker-engine.ts';
import { containerLauncher, ensureServerImage } from './container-launcher.ts';
import { errorCode, type Launcher } from './launcher.ts';
import { programLauncher } from './program-launcher.ts';
import { findProgram, installAdvice, SERVER_PROGRAMS } from './programs.ts';

const placementSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('program'), program: z.enum(SERVER_PROGRAMS) }),
  z.object({ kind: z.literal('container'), name: z.string().regex(/^[\w-]+$/), password: z.hex() }),
]);
type Placement = z.infer<typeof placementSchema>;

/**
 * How the server for `dir` runs. The first choice is recorded and kept, because the data goes with it: otherwise
 * installing Redis, or stopping Docker, would silently swap every task for an empty store.
 */
export async function launcherFor(dir: string, env: NodeJS.ProcessEnv, log: Log): Promise<Launcher> {
  const file = join(dir, 'server.json');
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const placement = (await read(file)) ?? (await record(file, await choose(env, log)));
  if (placement.kind === 'program') return programLauncher({ dir, preferred: placement.program, env, log });

  const docker = await findDockerEngine(env);
  if (!(await isEngineUp(docker))) {
    throw new Refusal(
      `Drover's data is in the Docker volume ${placement.name}, and the Docker engine does not answer.`,
      'Start Docker, or give another --data-dir to begin afresh.',
    );
  }
  return containerLauncher({ docker, name: placement.name, password: placement.password, dir, env, log });
}

async function choose(env: NodeJS.ProcessEnv, log: Log): Promise<Placement> {
  const program = findProgram(SERVER_PROGRAMS, env);
  if (program) return { kind: 'program', program };

  const docker = await findDockerEngine(env);
  if (!(await isEngineUp(docker))) {
    throw new Misconfiguration(
      `Drover needs Redis, and found no ${SERVER_PROGRAMS.join(' or ')} on the PATH and no running Docker engine.`,
      `${installAdvice(env)}, start Docker, or set REDIS_URL to a server of your own.`,
    );
  }
  // A failed pull must not commit the data directory to Docker.
  await ensureServerImage(docker, env, log);
  const name = `drover-redis-${randomBytes(6).toString('hex')}`;
  return { kind: 'container', name, password: randomBytes(24).toString('hex') };
}

async function read(file: string): Promise<Placement | null> {
  try {
    return placementSchema.parse(JSON.parse(await readFile(file, 'utf8')));
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return null;
    // A parser's message would quote the password.
    const reason = errorCode(error) ? messageOf(error) : 'it is damaged';
    throw new Misconfiguration(`${file} cannot be read: ${reason}.`, 'Restore it, or give another --data-dir.');
  }
}

/** Of several processes that choose at once, the first wins, and all get its choice. */
async function record(file: string, placement: Placement): Promise<Placement> {
  const draft = `${file}.${randomUUID()}`;
  await writeFile(draft, JSON.stringify(placement), { mode: 0o600, flush: true });
  try {
    await link(draft, file);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  } finally {
    await rm(draft);
  }
  return (await read(file)) ?? placement;
}
