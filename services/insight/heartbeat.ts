import { hostname } from 'node:os';
import type { Log } from '../../core/ports/log.ts';
import { HEARTBEAT_MS, type Heartbeat, type Monitor } from '../../core/ports/monitor.ts';
import type { Consumer } from '../../core/ports/queue.ts';
import type { Redact } from '../../support/redact.ts';

interface HeartbeatParts {
  monitor: Monitor;
  isWorker: boolean;
  workflow: { readonly problems: Readonly<Heartbeat['problems']> };
  /** Says why no sandbox could be opened now, if that is so. It may be slow, and never rejects. */
  findOutage(): Promise<string | undefined>;
  redact: Redact;
  log: Log;
}

const LOOK_MS = 500;

/** Keeps saying that this process is alive, and says at once when what keeps it from working changes. */
export function startHeartbeat({ monitor, isWorker, workflow, findOutage, redact, log }: HeartbeatParts): Consumer {
  const self = { host: hostname(), pid: process.pid, isWorker, canReplay: true as const, startedAt: Date.now() };
  const send = (heartbeat: Heartbeat | null) =>
    monitor.beat(heartbeat).catch((err) => log.debug({ err }, 'A heartbeat was not recorded.'));
  let outage: string | undefined;
  let last = { at: -Infinity, problems: workflow.problems, outage };
  let isSending = false;

  async function look(): Promise<void> {
    const now = { at: performance.now(), problems: workflow.problems, outage };
    const isSame = now.problems === last.problems && now.outage === last.outage;
    if (isSending || (isSame && now.at - last.at < HEARTBEAT_MS)) return;
    [last, isSending] = [now, true];
    // A beat must not wait for an engine that hangs, so the next one carries the answer.
    void findOutage().then((found) => {
      outage = found && redact(found);
    });
    const problems = now.problems.map(({ file, line, key, message }) => ({
      file,
      line,
      key,
      message: redact(message),
    }));
    await send({ ...self, problems, outage: now.outage });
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
