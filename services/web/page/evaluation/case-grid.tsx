import './case-grid.css';
import { useMemo, useState } from 'preact/hooks';
import type { TrialReport } from '../../../evals/report/report.ts';
import { hasScore } from '../../../evals/report/variants.ts';
import { endingText, FINDINGS, VERDICTS } from '../../../evals/report/wording.ts';
import { plural } from '../lib/format.ts';
import { Button } from '../ui/button.tsx';
import { Icon } from '../ui/icon.tsx';
import { Search } from '../ui/search.tsx';
import { CaseDialog } from './case-dialog.tsx';
import { Panel, type Props, VariantName } from './parts.tsx';
import { type CaseRow, flagsIn, LOOKS, rowsOf, traceAddress } from './trials.ts';

export const GRID_KEYS = { 'Find a case': '/', 'Move among cases and trials': '← ↑ ↓ →', Open: 'Enter', Theme: 'T' };

/** More than this would hold up the whole page, so the rest wait to be asked for. */
const FIRST_TRIALS = 1_500;

const isResolved = ({ verdict }: TrialReport) => verdict === 'resolved';

const FILTERS: Record<string, (trials: TrialReport[]) => boolean> = {
  'All cases': () => true,
  'Mixed results': (trials) => trials.some(isResolved) && !trials.filter(hasScore).every(isResolved),
  'Never resolved': (trials) => trials.some(hasScore) && !trials.some(isResolved),
  Flagged: (trials) => trials.some((trial) => flagsIn(trial).length > 0),
  'Not graded': (trials) => !trials.every(hasScore),
};

const WITH_OPINIONS: typeof FILTERS = {
  ...FILTERS,
  'Flawed (model-labelled)': (trials) => trials.some((trial) => trial.model_labelled?.verdict === 'flawed'),
};

export function CaseGrid({ report }: Props) {
  const [query, setQuery] = useState('');
  const [filter, setFilter] = useState('All cases');
  const [opened, open] = useState<CaseRow | null>(null);
  const [most, setMost] = useState(Math.ceil(FIRST_TRIALS / (report.variants.length * report.trials_each)));
  const filters = report.model_grader ? WITH_OPINIONS : FILTERS;
  // Each row is drawn once, since a large grid has thousands of trials.
  const rows = useMemo(
    () => rowsOf(report).map((row) => ({ ...row, drawn: <Row key={row.name} row={row} onOpen={() => open(row)} /> })),
    [report],
  );
  const shown = rows.filter(
    ({ name, instruction, cells }) =>
      `${name}\n${instruction}`.toLowerCase().includes(query.toLowerCase()) && filters[filter]?.(cells.flat()),
  );
  const controls = (
    <div class="row push">
      <select
        class="button"
        aria-label="Show"
        value={filter}
        onChange={(event) => setFilter(event.currentTarget.value)}
      >
        {Object.keys(filters).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <Search label="Find a case" value={query} onChange={setQuery} />
    </div>
  );
  return (
    <Panel title="Cases" controls={controls} note={<Legend />}>
      <div class="scrolling case-grid" style={{ '--variants': report.variants.length }}>
        <table onKeyDown={moveFocus}>
          <thead>
            <tr>
              <th scope="col">Case</th>
              {report.variants.map(({ name }) => (
                <th key={name} scope="col">
                  <VariantName report={report} name={name} />
                </th>
              ))}
            </tr>
          </thead>
          <tbody>{shown.slice(0, most).map(({ drawn }) => drawn)}</tbody>
        </table>
      </div>
      <p class="grid-end" role="status">
        {shown.length === 0 && 'No case matches.'}
        {shown.length > most && (
          <Button onClick={() => setMost(Infinity)}>Show all {plural(shown.length, 'case')}</Button>
        )}
      </p>
      {opened && <CaseDialog report={report} row={opened} onClose={() => open(null)} />}
    </Panel>
  );
}

function Row({ row: { name, cells }, onOpen }: { row: CaseRow; onOpen(): void }) {
  return (
    <tr>
      <th scope="row">
        <button type="button" class="clipped" title={name} aria-haspopup="dialog" onClick={onOpen}>
          {name}
        </button>
      </th>
      {cells.map((trials, place) => (
        <td key={place}>
          <span class="trials">
            {trials.map((trial) => (
              <Trial key={trial.number} trial={trial} />
            ))}
          </span>
        </td>
      ))}
    </tr>
  );
}

function Trial({ trial }: { trial: TrialReport }) {
  const { icon, tone } = LOOKS[trial.verdict];
  const flags = [...new Set(flagsIn(trial).map(({ kind }) => FINDINGS[kind]))];
  const flagged = flags.length > 0 ? `. Flagged: ${flags.join(', ')}` : '';
  const label = `${trial.case}, ${trial.variant}, trial ${trial.number}. ${endingText(trial)}${flagged}`;
  const look = { class: flagged ? 'trial flagged' : 'trial', 'data-tone': tone, title: label };
  return trial.trace ? (
    <a {...look} href={traceAddress(trial.trace)} aria-label={label}>
      <Icon name={icon} />
    </a>
  ) : (
    <span {...look}>
      <Icon name={icon} label={label} />
    </span>
  );
}

function Legend() {
  return (
    <ul class="row wrap grid-legend">
      {(Object.keys(LOOKS) as TrialReport['verdict'][]).map((verdict) => (
        <li key={verdict} class="row">
          <span class="trial" data-tone={LOOKS[verdict].tone}>
            <Icon name={LOOKS[verdict].icon} />
          </span>
          {VERDICTS[verdict]}
        </li>
      ))}
      <li class="row">
        <span class="trial flagged" data-tone="plain" />
        Flagged
      </li>
      <li class="push">A square opens its trial's trace, and a name the case's findings.</li>
    </ul>
  );
}

const MOVES: Partial<Record<string, { rows: number; along: number }>> = {
  ArrowUp: { rows: -1, along: 0 },
  ArrowDown: { rows: 1, along: 0 },
  ArrowLeft: { rows: 0, along: -1 },
  ArrowRight: { rows: 0, along: 1 },
};

/** The arrow keys pass over a trial that has no trace. */
function moveFocus(event: KeyboardEvent & { currentTarget: HTMLTableElement }): void {
  const { key, target, currentTarget: table } = event;
  const move = MOVES[key];
  if (!move || !(target instanceof HTMLElement) || event.altKey || event.metaKey) return;
  const stopsIn = (row: number) => [...(table.rows[row]?.querySelectorAll<HTMLElement>('button, .trial') ?? [])];
  let row = target.closest('tr')?.rowIndex ?? 0;
  let along = stopsIn(row).indexOf(target);
  let next: HTMLElement | undefined;
  do {
    [row, along] = [row + move.rows, along + move.along];
    next = stopsIn(row)[along];
  } while (next?.matches('span'));
  event.preventDefault();
  next?.focus();
}
