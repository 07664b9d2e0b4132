import type { FileDiff, RunEvent, TaskView } from '../../../../api/contract.ts';
import type { IconName, Tone } from '../../ui/icon.tsx';

export type DataOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>['data'];

/** A part of a step's detail. `text` is what a search looks in. */
export type Section = { title: string; text: string; isFolded?: boolean } & (
  | { as: 'markdown' | 'terminal' }
  | { as: 'diff'; files: FileDiff[] }
  | { as: 'plan'; steps: TaskView['plan'] }
);

/** How one event of the journal is shown. */
export interface Description {
  icon: IconName;
  /** Anything but `plain` is marked on the timeline. */
  tone: Tone;
  label: string;
  summary: string;
  /** The summary is a command, a path or the like. */
  isCode?: boolean;
  sections?: Section[];
  facts?: Record<string, string | false | undefined>;
  ms?: number;
  usage?: { input_tokens: number; output_tokens: number; usd: number | null };
}

export interface Step extends Description {
  seq: number;
  at: string;
  kind: 'model' | 'tool' | 'mark';
  /** Whose it is, if not the main conversation's: `Sub-agent 1` or `Summary`. */
  thread: string | null;
  /** How long all the steps before it took. */
  offset: number;
}

export const markdown = (title: string, text: string): Section => ({ title, text, as: 'markdown' });
export const terminal = (title: string, text: string): Section => ({ title, text, as: 'terminal' });
