/** What Drover needs of the place where it runs. */

import { hostname } from 'node:os';
import { Outage, Refusal } from '../../../core/errors.ts';
import type { Settings } from '../../../core/settings.ts';
import { plural } from '../../../core/text/format.ts';
import { listen } from '../../api/server.ts';
import { type Examination, type Finding, type Verdict, warning, wentWell } from './examination.ts';
import type { DoctorParts } from './parts.ts';
import type { Unset } from './variables.ts';

const gibibytes = (bytes: number) => `${Number((bytes / 2 ** 30).toFixed(1))} GiB`;

export async function examineStoreAndPort(exam: Examination, parts: DoctorParts, unset: Unset): Promise<void> {
  const { redis, server } = parts.settings;
  const [store, processes] = await exam.obtain('Redis', { needs: unset(redis) }, async () => [
    await (await parts.openStore()).processes(),
    redis.url ? 'It answers.' : "Drover's own server runs in the data directory.",
  ]);
  await exam.check('Port', {}, async () => {
    const address = `${server.host}:${server.port}`;
    try {
      await (await listen(server.host, server.port)).close();
      return `${address} is free.`;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const running = wentWell(store) && processes().find(({ host }) => host === hostname());
      if (running) return `${address} is taken, and Drover is running on this machine (process ${running.pid}).`;
      throw new Refusal(error.message, 'Change `server.port` or `server.host`, or give `drover start` a --port.');
    }
  });
}

/** Returns what a sandbox needs. */
export async function examineEngine(exam: Examination, parts: DoctorParts): Promise<Finding[]> {
  const { sandbox } = parts.settings;
  if (sandbox.kind === 'host') {
    const message = "`sandbox.kind` is host, which isolates nothing: the agent's commands run on this machine, as you.";
    return [exam.note('Isolation', warning(message, 'Install Docker, and remove `sandbox.kind`.'))];
  }
  const [engine, memory] = await exam.obtain('Docker', {}, async () => {
    const { version, memoryBytes } = await parts.engine().catch((error) => {
      const fix = 'Start Docker and see that this user may use it, or set DOCKER_HOST.';
      throw error instanceof Outage ? new Refusal(error.message, fix) : error;
    });
    return [memoryBytes, `The engine answers. It is version ${version}.`];
  });
  await exam.check('Memory', { needs: [engine] }, async () => judgeMemory(parts.settings, memory()));

  const images = [sandbox.image, ...sandbox.services.map(({ image }) => image)];
  const findings = [engine];
  for (const image of new Set(images.filter((each) => typeof each === 'string'))) {
    const pull = (signal: AbortSignal) => parts.ensureImage(image, signal).then(() => 'It is on the engine.');
    findings.push(await exam.check(`Image ${image}`, { needs: [engine], kind: 'long' }, pull));
  }
  return wentWell(engine) ? findings : [engine];
}

/** While its checks run, a run has two sandboxes. Each has its own services, and each container the same limit. */
export function judgeMemory({ sandbox, repos, maxConcurrentAgents }: Settings, engineBytes: number): string | Verdict {
  const containers = (repos.some(({ checks }) => checks.length > 0) ? 2 : 1) * (1 + sandbox.services.length);
  const perRun = containers * sandbox.memoryBytes;
  const runs = `${plural(maxConcurrentAgents, 'run')} of ${plural(containers, 'container')}`;
  const sum = `${runs} may take ${gibibytes(maxConcurrentAgents * perRun)}, and the engine has ${gibibytes(engineBytes)}.`;
  const fitting = Math.floor(engineBytes / perRun);
  if (fitting >= maxConcurrentAgents) return sum;
  const fewer = fitting > 0 ? `, set \`agent.max_concurrent_agents\` to ${fitting},` : '';
  return warning(sum, `Lower \`sandbox.memory\`${fewer} or give the engine more memory.`);
}
