import { JournalFeed } from '../../services/insight/journal-feed.ts';
import { eventView } from '../../services/insight/views/run.ts';
import { taskView } from '../../services/insight/views/task.ts';
import { pause } from '../../support/backoff.ts';
import { printable } from '../../support/terminal.ts';
import { printEntry } from '../print/journal.ts';
import { styled } from '../print/style.ts';
import { printStanding } from '../print/task.ts';
import { interruption } from '../shutdown.ts';
import { type Place, taskNamed, withStores } from '../wiring/stores.ts';

const FOLLOW_MS = 250;

/** Following ends when the task is done or canceled. Short of that, another run may come at any time. */
export function logs(
  identifier: string,
  { follow, json, ...place }: Place & { follow?: boolean; json?: boolean },
): Promise<number> {
  const interrupted = interruption();
  return withStores(place, async (stores) => {
    const feed = new JournalFeed(stores.runs);
    let told = '';
    while (!interrupted.aborted) {
      const known = await taskNamed(stores, identifier);
      for await (const { runId, entry } of feed.news(known.task.runs)) {
        if (json) console.log(JSON.stringify({ run: runId, ...eventView(entry) }));
        else {
          if (entry.seq === 1) console.log(styled('bold', `\nRun ${runId}`));
          printEntry(entry);
        }
      }
      const task = await taskView(stores, known);
      const isOver = !follow || task.phase === 'done' || task.phase === 'canceled';
      const isPlain = task.phase === 'running' && !['paused', 'outage'].includes(task.reason_code);
      const standing = `${task.runs.length} ${task.reason}`;
      if (!json && standing !== told && (isOver || !isPlain)) {
        printStanding(task);
        console.log(styled('dim', printable(task.next_step)));
      }
      told = standing;
      if (isOver) break;
      await pause(FOLLOW_MS, interrupted);
    }
    return 0;
  });
}
