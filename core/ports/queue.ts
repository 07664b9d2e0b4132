import type { Issue } from '../issue.ts';
import type { Announcement } from './webhooks.ts';

export interface Consumer {
  /** Takes no more jobs, and resolves when those in hand have ended. */
  close(): Promise<void>;
}

/** Jobs carry a name and no news, so a doubled one is harmless and a lost one can be added again. */
export interface Queue {
  /** Has the task reconciled soon, and once more if that is happening right now. */
  wake(taskId: string): Promise<void>;
  consumeWakes(reconcile: (taskId: string) => Promise<void>): Consumer;

  /** Adds the run unless it is waiting or held already. Runs start by the issue's priority, then its age. */
  dispatch(runId: string, issue: Pick<Issue, 'priority' | 'createdAt'>): Promise<void>;
  /** The most runs at once, across all workers. */
  setRunLimit(limit: number): Promise<void>;
  /** A run that is `unfinished` goes back to the queue, as does that of a worker that dies. */
  consumeRuns(work: (runId: string) => Promise<'finished' | 'unfinished'>): Consumer;

  /** Tells the poller, in whichever process it is, to look now: at what a webhook named, or else everywhere. */
  requestPoll(announcement?: Announcement): Promise<void>;
  onPollRequested(listener: (announcement: Announcement | null) => void): Promise<void>;
}
