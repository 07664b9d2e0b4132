import type { RunSummary } from '../../../api/contract.ts';
import { inWords } from '../lib/format.ts';
import { useKeys } from '../lib/keys.ts';
import { OUTCOMES } from './steps/outcomes.ts';

type Run = Pick<RunSummary, 'id' | 'outcome'> & { state: string };

export function standingOf({ state, outcome }: Run): (typeof OUTCOMES)['failed'] {
  if (outcome) return OUTCOMES[outcome];
  const isRunning = state === 'running';
  return { icon: isRunning ? 'working' : 'ready', tone: isRunning ? 'accent' : 'plain', label: inWords(state) };
}

export function RunPicker({ runs, id, onPick }: { runs: readonly Run[]; id: string; onPick(id: string): void }) {
  const step = (by: number) => () => {
    const run = runs[runs.findIndex((each) => each.id === id) + by];
    if (run) onPick(run.id);
  };
  useKeys({ '[': step(-1), ']': step(1) });
  return (
    <select class="button" aria-label="Run" value={id} onChange={(event) => onPick(event.currentTarget.value)}>
      {runs.map((run, index) => (
        <option key={run.id} value={run.id}>
          Run {index + 1} · {standingOf(run).label}
        </option>
      ))}
    </select>
  );
}
