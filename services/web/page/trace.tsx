/** The entry point of an exported trace, whose data is in the file itself. */

import './styles/index.css';
import { render } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Trace } from '../trace-file.ts';
import { setTitle, useFragment } from './lib/address.ts';
import { RunPicker } from './run/run-picker.tsx';
import { RUN_KEYS, RunViewer } from './run/run-viewer.tsx';
import { Timeline } from './run/steps/timeline.ts';
import { Logo } from './ui/logo.tsx';
import { Shortcuts } from './ui/shortcuts.tsx';
import { Empty } from './ui/states.tsx';
import { ThemeToggle } from './ui/theme.tsx';
import { Toasts } from './ui/toasts.tsx';

const { identifier, title, runs }: Trace = JSON.parse(document.getElementById('trace')?.textContent ?? '');

const summaries = runs.map(({ id, events }) => ({
  id,
  state: 'unfinished',
  outcome: events.findLast((event) => event.type === 'ended')?.data.kind ?? null,
}));

function TracePage() {
  const [id, setId] = useFragment('run');
  const [, pin] = useFragment('step');
  const run = runs.find((each) => each.id === id) ?? runs.at(-1);
  const { steps } = useMemo(() => new Timeline().add(run?.events ?? []), [run]);

  function pick(picked: string) {
    setId(picked);
    pin(null);
  }

  return (
    <>
      <header class="bar">
        <Logo />
        <span class="faint figure">{identifier}</span>
        <h1 class="clipped">{title}</h1>
        <span class="push" />
        <ThemeToggle />
        <Shortcuts groups={{ Run: RUN_KEYS }} />
      </header>
      <main>
        <RunViewer
          key={run?.id}
          steps={steps}
          address={`#run=${run?.id}`}
          picker={run && <RunPicker runs={summaries} id={run.id} onPick={pick} />}
          placeholder={<Empty icon="list" title="No steps were recorded" />}
        />
      </main>
      <Toasts />
    </>
  );
}

setTitle(`${identifier} ${title}`);
render(<TracePage />, document.body);
