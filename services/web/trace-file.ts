import type { RunEvent } from '../api/contract.ts';
import { offlinePage } from './offline-page.ts';

export interface Trace {
  identifier: string;
  title: string;
  /** Oldest first. The file opens at the last. */
  runs: readonly { id: string; events: readonly RunEvent[] }[];
}

/** The run viewer and a task's runs as one HTML file. */
export function traceFile(trace: Trace): Promise<string> {
  return offlinePage('trace', trace);
}
