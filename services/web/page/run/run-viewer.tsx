import './run.css';
import './steps.css';
import type { ComponentChildren } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { useFragment } from '../lib/address.ts';
import { count } from '../lib/format.ts';
import { useKeys } from '../lib/keys.ts';
import { Button } from '../ui/button.tsx';
import { Icon } from '../ui/icon.tsx';
import { Search } from '../ui/search.tsx';
import { Empty } from '../ui/states.tsx';
import { Minimap } from './minimap.tsx';
import { StepDetail } from './step-detail.tsx';
import { StepList } from './step-list.tsx';
import { StepHeadings } from './step-row.tsx';
import { FILTERS, type Filter, findSteps } from './steps/find.ts';
import type { Step } from './steps/step.ts';
import { endOf } from './steps/timeline.ts';
import { Totals } from './totals.tsx';
import { useHighlight } from './use-highlight.ts';

export const RUN_KEYS = {
  'Next and previous step': 'J K',
  'Next and previous marked step': 'N P',
  'First and last step': 'Home End',
  'Earlier and later run': '[ ]',
  'Follow a live run': 'F',
  Search: '/',
};

interface Props {
  steps: readonly Step[];
  /** What the run is doing now, if it is live. */
  activity?: ComponentChildren;
  /** What the run's end asks of a person. It is shown with the last step. */
  ending?: ComponentChildren;
  /** The run's lasting address, for links to its steps. */
  address: string;
  /** For choosing among the task's runs. */
  picker: ComponentChildren;
  /** Shown while there are no steps. */
  placeholder: ComponentChildren;
}

/** The step in the address is selected. With none there, the viewer follows the last. */
export function RunViewer({ steps, activity, ending, address, picker, placeholder }: Props) {
  const [pinned, pin] = useFragment('step');
  const [filter, setFilter] = useState<Filter>('All');
  const [query, setQuery] = useState('');
  // A narrow screen shows either the list or the detail.
  const [showsDetail, setShowsDetail] = useState(pinned !== null);
  const panes = useRef<HTMLDivElement>(null);
  useHighlight(panes, query);

  const listed = useMemo(() => findSteps(steps, filter, query), [steps, filter, query]);
  const wanted = Number(pinned ?? (query ? 0 : Infinity));
  const selected = listed.find(({ seq }) => seq >= wanted) ?? listed.at(-1);
  const index = selected ? listed.indexOf(selected) : 0;
  const last = steps.at(-1);

  const select = (step: Step | undefined) => step && pin(String(step.seq));
  const next = () => select(listed[index + 1]);
  const previous = () => select(listed[index - 1]);
  const follow = () => (pinned === null ? select(selected) : pin(null));
  useKeys({
    j: next,
    k: previous,
    ArrowDown: next,
    ArrowUp: previous,
    n: () => select(listed.slice(index + 1).find(FILTERS.Marked)),
    p: () => select(listed.slice(0, index).findLast(FILTERS.Marked)),
    Home: () => select(listed[0]),
    End: () => select(listed.at(-1)),
    f: follow,
  });

  function open(step: Step) {
    select(step);
    setShowsDetail(true);
  }

  return (
    <div class="run" data-shows={showsDetail && selected ? 'detail' : 'list'}>
      <div class="bar run-tools">
        {picker}
        <div class="row run-filters">
          {(Object.keys(FILTERS) as Filter[]).map((name) => (
            <Button key={name} kind="quiet" aria-pressed={name === filter} onClick={() => setFilter(name)}>
              {name}
            </Button>
          ))}
        </div>
        <span class="faint figure push" role="status">
          {listed.length < steps.length && `${count(listed.length)} of ${count(steps.length)}`}
        </span>
        <Search
          label="Search this run"
          value={query}
          onChange={setQuery}
          onEnter={(backwards) => select(listed.at((index + (backwards ? -1 : 1)) % listed.length))}
        />
      </div>
      {last && (
        <div class="run-summary">
          <Totals steps={steps} />
          <Minimap steps={listed} ms={endOf(last)} selected={selected} onSelect={select} />
        </div>
      )}
      <div class="run-panes" ref={panes}>
        <div class="run-steps">
          {!last && placeholder}
          {last && !selected && (
            <Empty icon="search" title="No step matches">
              <p>A search looks in every reply, argument, output and diff of this run.</p>
            </Empty>
          )}
          {selected && <StepHeadings />}
          {selected && (
            <StepList
              steps={listed}
              selected={selected}
              query={query}
              onPick={open}
              onLeaveEnd={() => activity && pinned === null && select(selected)}
            />
          )}
          {last && activity && (
            <div class="bar run-activity">
              <Icon name="spinner" tone="accent" />
              <span class="clipped">{activity}</span>
              <Button class="push" kind="quiet" icon="down" aria-pressed={pinned === null} onClick={follow}>
                Follow
              </Button>
            </div>
          )}
        </div>
        {selected && (
          <StepDetail step={selected} address={address} onClose={() => setShowsDetail(false)}>
            {selected === last && selected.kind === 'mark' && ending}
          </StepDetail>
        )}
      </div>
    </div>
  );
}
