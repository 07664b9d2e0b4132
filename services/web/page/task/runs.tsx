import { useEffect } from 'preact/hooks';
import type { RunSummary, TaskView } from '../../../api/contract.ts';
import { useTimeline } from '../data/use-timeline.ts';
import { go, useFragment } from '../lib/address.ts';
import { RunPicker } from '../run/run-picker.tsx';
import { RunViewer } from '../run/run-viewer.tsx';
import { gistOf } from '../run/steps/calls.ts';
import type { Timeline } from '../run/steps/timeline.ts';
import { NotFound, Pending } from '../shell/pending.tsx';
import { Sentence } from '../text/markdown.tsx';
import { Empty } from '../ui/states.tsx';
import { Attention } from './attention.tsx';

const WITHOUT_STEPS = {
  queued: 'This run has not started',
  running: 'This run is starting',
  ended: 'This run ended before its first step',
  expired: 'The record of this run has expired',
};

function Activity({ task, timeline }: { task: TaskView; timeline: Timeline | undefined }) {
  const call = task.reason_code === 'working' && timeline?.inFlight;
  if (!call) return <Sentence text={task.reason} />;
  return (
    <>
      Running {call.name} <code>{gistOf(call.arguments).summary}</code>
    </>
  );
}

function Run({ task, run }: { task: TaskView; run: RunSummary }) {
  const isLive = run.state === 'queued' || run.state === 'running';
  const { data: timeline, failure } = useTimeline(run.state === 'expired' ? null : run.id, !isLive);
  const pick = (id: string) => go(`/tasks/${task.identifier}/runs/${id}`);
  const placeholder =
    timeline || run.state === 'expired' ? (
      <Empty icon={isLive ? 'spinner' : 'list'} title={WITHOUT_STEPS[run.state]}>
        {isLive && (
          <p>
            <Sentence text={task.reason} />
          </p>
        )}
      </Empty>
    ) : (
      <Pending failure={failure} />
    );
  return (
    <RunViewer
      steps={timeline?.steps ?? []}
      activity={isLive && <Activity task={task} timeline={timeline} />}
      ending={run === task.runs.at(-1) && task.phase === 'waiting' && <Attention task={task} />}
      picker={<RunPicker runs={task.runs} id={run.id} onPick={pick} />}
      placeholder={placeholder}
      address={`/runs/${run.id}`}
    />
  );
}

/** With no `id`, it keeps to the latest run, until a person selects a step of it. */
export function Runs({ task, id }: { task: TaskView | undefined; id: string | undefined }) {
  const run = id ? task?.runs.find((each) => each.id === id) : task?.runs.at(-1);
  const [step] = useFragment('step');
  useEffect(() => {
    if (task && run && step && !id) go(`/tasks/${task.identifier}/runs/${run.id}#step=${step}`, 'replaceState');
  }, [step, id]);
  if (task && run) return <Run key={run.id} task={task} run={run} />;
  if (id) return <NotFound message="This task has no such run." />;
  return (
    <Empty icon="terminal" title="No runs yet">
      <p>Once an agent starts, each of its model calls and tool calls appears here as it happens.</p>
    </Empty>
  );
}
