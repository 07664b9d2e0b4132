import { hostname } from 'node:os';
import type { Log } from '../../core/ports/log.ts';
import { HEARTBEAT_MS, type Heartbeat, type Monitor } from '../../core/ports/monitor.ts';
import type { Consumer } from '../../core/ports/queue.ts';
import type { Redact } from '../../support/redact.ts';

interface HeartbeatParts {
  monitor: Monitor;
  isWorker: boolean;
  workflow: { readonly problems: Readonly<Heartbeat['problems']> };
  redact: Redact;
  log: Log;
}

const LOOK_MS = 500;

/** Keeps saying that this process is alive, and says at once when its workflow's errors change. */
export function startHeartbeat({ monitor, isWorker, workflow, redact, log }: HeartbeatParts): Consumer {
  const self = { host: hostname(), pid: process.pid, isWorker, canReplay: true as const, startedAt: Date.now() };
  const send = (heartbeat: Heartbeat | null) =>
    monitor.beat(heartbeat).catch((err) => log.debug({ err }, 'A heartbeat was not recorded.'));
  let last = { at: -Infinity, problems: workflow.problems };
  let isSending = false;

  async function look(): Promise<void> {
    const now = { at: performance.now(), problems: workflow.problems };
    if (isSending || (now.problems === last.problems && now.at - last.at < HEARTBEAT_MS)) return;
    [last, isSending] = [now, true];
    const problems = now.problems.map(({ file, line, key, message }) => ({
      file,
      line,
      key,
      message: redact(message),
    }));
    await send({ ...self, problems });
    isSending = false;
  }

  const timer = setInterval(look, LOOK_MS);
  void look();
  return {
    close() {
      clearInterval(timer);
      return send(null);
    },
  };
}
