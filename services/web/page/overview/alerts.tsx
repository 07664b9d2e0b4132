import { h } from 'preact';
import type { Overview } from '../../../api/contract.ts';
import { Sentence } from '../text/markdown.tsx';
import { Callout } from '../ui/states.tsx';

function WorkflowError({ problem: { file, line, key, message } }: { problem: Overview['workflow_errors'][number] }) {
  return (
    <div>
      <code class="faint">{line === null ? file : `${file}:${line}`}</code>
      <p>
        <Sentence text={key ? `\`${key}\` ${message}` : message} />
      </p>
    </div>
  );
}

/** What keeps Drover as a whole from working. */
export function Alerts({ overview: { workflow_errors, outages, paused, workers } }: { overview: Overview }) {
  return (
    <>
      {workflow_errors.length > 0 && (
        <Callout icon="alert" tone="bad" title="The workflow has errors, so its last good settings stay in force.">
          {workflow_errors.map((problem) => h(WorkflowError, { problem }))}
        </Callout>
      )}
      {outages.map(({ source, message }) => (
        <Callout key={source} icon="globe" tone="bad" title={`Outage: ${source}`}>
          <Sentence text={`${message} Drover keeps trying.`} />
        </Callout>
      ))}
      {paused && (
        <Callout icon="paused" tone="warn" title="All runs are paused.">
          <Sentence text="Their work is kept, and `drover resume` continues it." />
        </Callout>
      )}
      {workers.length === 0 && (
        <Callout icon="box" tone="warn" title="No worker is running.">
          <Sentence text="Nothing leaves the queue until there is one. Start it with `drover start --role worker`." />
        </Callout>
      )}
    </>
  );
}
