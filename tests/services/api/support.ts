import { LocalBoard } from '../../../adapters/boards/local/local-board.ts';
import { RedisMonitor } from '../../../adapters/redis/monitor.ts';
import { RedisRunStore } from '../../../adapters/redis/run-store.ts';
import { RedisTaskStore } from '../../../adapters/redis/task-store.ts';
import { newTask } from '../../../core/task/task.ts';
import { createApi } from '../../../services/api/api.ts';
import { openViews } from '../../../services/insight/views/views.ts';
import { ISSUE, loadClean } from '../../config/workflow-files.ts';
import { startRedis } from '../../support/redis.ts';
import { writeFiles } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';

export const TOKEN = 'token-of-the-test';
export const BEARER = { authorization: `Bearer ${TOKEN}` };
export const PAGE = { 'index.html': '<p>Page</p>', 'icon.svg': '<svg/>', 'assets/page-1a2b.js': 'start();' };

const NO_DECISION = { heard: 0, notes: [], dispatch: null, revoke: null, releaseCheckpoint: false, wakeAt: null };

/** The API in this process, on a real store that the test writes to as control and workers would. */
export async function openApi({ hasBoard = false, yaml = '' } = {}) {
  const { redis } = await startRedis();
  const { settings } = await loadClean(yaml);
  const time = { now: Date.UTC(2030, 0, 15, 12) };
  const clock = { now: () => time.now };
  const pageDir = scratchDir();
  writeFiles(pageDir, PAGE);
  const parts = {
    settings: () => settings,
    tasks: new RedisTaskStore(redis, 'test', clock),
    runs: new RedisRunStore(redis, 'test', clock),
    monitor: new RedisMonitor(redis, 'test'),
    board: hasBoard ? new LocalBoard({ redis, prefix: 'test' }) : null,
    clock,
    token: TOKEN,
    site: { host: '127.0.0.1', url: null },
    pageDir,
    queue: { requestPoll: async () => {} },
    storeOutage: () => null,
    log: console,
  };
  /** As another process would have it. */
  const another = (changes = {}) => createApi({ ...parts, views: openViews(parts), ...changes });
  const app = another();

  /** Makes or changes task `ENG-number`. With `run`, it has that run, which no worker has taken. */
  async function put(number, state, { issue = {}, run = null, ...decision } = {}) {
    const id = issue.id ?? `id-${number}`;
    await parts.tasks.observe(id, {
      issue: { ...ISSUE, id, identifier: `ENG-${number}`, createdAt: number, ...issue },
    });
    const task = { ...newTask('mark'), state, runs: run ? [run] : [], run: run && { id: run } };
    const dispatch = run && { id: run, taskId: id, purpose: 'work', agent: settings.agent, models: settings.models };
    await parts.tasks.save(await parts.tasks.load(id), { ...NO_DECISION, task, dispatch, ...decision });
  }

  const get = async (path) => (await app.request(`/api/v1${path}`, { headers: BEARER })).json();
  return { ...parts, redis, time, app, another, put, get };
}
