import type { ComponentChildren } from 'preact';
import type { TrialReport } from '../../../evals/report/report.ts';
import { endingText, FINDINGS, usageText } from '../../../evals/report/wording.ts';
import { elapsed, inWords, plural } from '../lib/format.ts';
import { Terminal } from '../text/terminal.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { type Props, VariantName } from './parts.tsx';
import { type CaseRow, flagsIn, LOOKS, traceAddress } from './trials.ts';

const SHOWN_STEPS = 6;

export function CaseDialog({ report, row, onClose }: Props & { row: CaseRow; onClose(): void }) {
  return (
    <Dialog title={row.name} onClose={onClose}>
      <div class="dialog-body stack case">
        <details>
          <summary>Instruction</summary>
          <Terminal text={row.instruction} />
        </details>
        {report.variants.map(({ name }, place) => (
          <section key={name} class="stack" aria-label={name}>
            <h3>
              <VariantName report={report} name={name} />
            </h3>
            {row.cells[place]?.map((trial) => (
              <TrialDetail key={trial.number} trial={trial} />
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}

function TrialDetail({ trial }: { trial: TrialReport }) {
  const { number, verdict, usage, ms, steps, retries, message, checks, trace, model_labelled: label } = trial;
  const figures = [
    usageText(usage),
    elapsed(ms),
    plural(steps, 'step'),
    ...(retries ? [`retried ${plural(retries, 'time')}`] : []),
  ];
  return (
    <div class="item">
      <Icon name={LOOKS[verdict].icon} tone={LOOKS[verdict].tone} />
      <div class="stack">
        <p class="row wrap">
          <span>
            Trial {number}. {endingText(trial)}
          </span>
          {steps > 0 && <span class="faint">{figures.join(' · ')}</span>}
          {trace && (
            <a class="link push" href={traceAddress(trace)}>
              Trace
            </a>
          )}
        </p>
        {message && <p>{message}</p>}
        {flagsIn(trial).map(({ kind, message, steps }, index) => (
          <Remark key={index} badge={inWords(FINDINGS[kind])} tone="warn" trace={trace} steps={steps}>
            {message}
          </Remark>
        ))}
        {label && (
          <Remark badge={`Model-labelled: ${label.verdict.replace('_', ' ')}`} tone="violet" trace={trace} steps={[]}>
            {label.reason}
          </Remark>
        )}
        {label?.concerns.map(({ message, steps }, index) => (
          <Remark key={index} badge="Model-labelled concern" tone="violet" trace={trace} steps={steps}>
            {message}
          </Remark>
        ))}
        {checks
          .filter(({ result }) => result !== 'passed')
          .map(({ command, result, output }, index) => (
            <details key={index}>
              <summary>
                Hidden check {result === 'flaky' ? 'passed at its second try' : 'failed'}: <code>{command}</code>
              </summary>
              <Terminal text={output || 'No output.'} />
            </details>
          ))}
      </div>
    </div>
  );
}

interface RemarkProps {
  badge: string;
  tone: 'warn' | 'violet';
  trace: string | null;
  steps: readonly number[];
  children: ComponentChildren;
}

function Remark({ badge, tone, trace, steps, children }: RemarkProps) {
  return (
    <p class="remark">
      <span class="badge" data-tone={tone}>
        {badge}
      </span>{' '}
      {children}
      {trace &&
        steps.slice(0, SHOWN_STEPS).map((step) => (
          <a key={step} class="link figure" href={traceAddress(trace, step)}>
            #{step}
          </a>
        ))}
      {steps.length > SHOWN_STEPS && <span class="faint"> and {steps.length - SHOWN_STEPS} more</span>}
    </p>
  );
}
