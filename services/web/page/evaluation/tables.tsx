import { useState } from 'preact/hooks';
import type { VariantReport } from '../../../evals/report/report.ts';
import {
  COMPARED,
  causesText,
  comparisonsWith,
  differenceText,
  FINDINGS,
  FLAGS,
  figuresOf,
  pText,
  SHOWN_COMPARISONS,
  tallyText,
  testText,
  usageText,
} from '../../../evals/report/wording.ts';
import { count, inWords } from '../lib/format.ts';
import { markOf, Panel, type Props, Table, VariantName } from './parts.tsx';

const RANKING_NOTE =
  'A trial is resolved if it passes the hidden checks. The interval counts each case once, however many trials it had. Cost is the mean for a trial, and time and steps are medians.';

export function Ranking({ report }: Props) {
  return (
    <Panel title="Ranking" note={RANKING_NOTE}>
      <Table heading={['Variant', 'Resolved', '95% interval', 'Trials', 'Cost', 'Resolved per $', 'Time', 'Steps']}>
        {report.variants.map((variant, place) => {
          const { rank, rate, interval, trials, cost, perUsd, time, steps } = figuresOf(variant);
          return (
            <tr key={variant.name}>
              <th scope="row">
                <span class="ranked">
                  <span class="faint figure">{rank}</span>
                  <VariantName report={report} name={variant.name} />
                  <span class="faint clipped" title={`Workflow ${variant.workflow_hash}`}>
                    {variant.model} · {variant.agent}
                  </span>
                </span>
              </th>
              <td>
                <strong>{rate}</strong>
              </td>
              <td>
                <IntervalBar variant={variant} place={place} />
                <span class="interval-text">{interval}</span>
              </td>
              {[trials, cost, perUsd, time, steps].map((figure, index) => (
                <td key={index}>{figure}</td>
              ))}
            </tr>
          );
        })}
      </Table>
    </Panel>
  );
}

function IntervalBar({ variant: { interval, resolved_rate }, place }: { variant: VariantReport; place: number }) {
  if (!interval || resolved_rate === null) return null;
  const at = (share: number) => `${100 * share}%`;
  return (
    <svg class="interval for-wide" data-hue={markOf(place).hue} aria-hidden="true">
      <line x1="0" x2="100%" y1="50%" y2="50%" />
      <line class="range" x1={at(interval.low)} x2={at(interval.high)} y1="50%" y2="50%" />
      <circle cx={at(resolved_rate)} cy="50%" r="3.5" />
    </svg>
  );
}

export function Comparisons({ report }: Props) {
  const { comparisons, variants, cases_needed } = report;
  const [chosen, choose] = useState(comparisons.length > SHOWN_COMPARISONS ? (variants[0]?.name ?? '') : '');
  if (comparisons.length === 0) return null;
  const picker = (
    <select
      class="button push"
      aria-label="Comparisons of"
      value={chosen}
      onChange={(event) => choose(event.currentTarget.value)}
    >
      <option value="">All pairs</option>
      {variants.map(
        ({ name, rank }) =>
          rank && (
            <option key={name} value={name}>
              {name}
            </option>
          ),
      )}
    </select>
  );
  const note = `${testText(report)} Within noise does not mean equal: these cases cannot tell the two apart. No difference can be shown on fewer than ${cases_needed} cases.`;
  return (
    <Panel title="Compared case by case" note={note} controls={comparisons.length > 1 && picker}>
      <Table heading={['Pair', 'Difference', 'Points', 'Won-lost-tied', 'p']}>
        {(chosen ? comparisonsWith(chosen, comparisons) : comparisons).map((each) => (
          <tr key={`${each.a} ${each.b}`}>
            <th scope="row">
              <span class="pair">
                <VariantName report={report} name={each.a} />
                <span class="row">
                  <span class="faint">vs</span>
                  <VariantName report={report} name={each.b} />
                </span>
              </span>
            </th>
            <td>
              <span class="badge" data-tone={each.verdict === 'significant' ? 'accent' : undefined}>
                {inWords(COMPARED[each.verdict])}
              </span>
            </td>
            <td>{differenceText(each)}</td>
            <td>{tallyText(each)}</td>
            <td>{pText(each)}</td>
          </tr>
        ))}
      </Table>
    </Panel>
  );
}

export function Flags({ report }: Props) {
  const { variants, model_grader: grader } = report;
  const opinions = grader
    ? ` The model-labelled verdicts are opinions of ${grader.model}, and cost ${usageText(grader.usage)}.`
    : '';
  const heading = ['Variant', ...FLAGS.map((kind) => inWords(FINDINGS[kind]))];
  return (
    <Panel title="Flags" note={`The number of trials with each.${opinions} None of this changes a rate or the gate.`}>
      <Table heading={grader ? [...heading, 'Flawed (model-labelled)'] : heading}>
        {variants.map(({ name, flags, model_labelled: labels }) => (
          <tr key={name}>
            <th scope="row">
              <VariantName report={report} name={name} />
            </th>
            {FLAGS.map((kind) => (
              <td key={kind}>
                <span class={flags[kind] > 0 ? 'badge' : 'faint zero'} data-tone={flags[kind] > 0 ? 'warn' : undefined}>
                  {count(flags[kind])}
                </span>
              </td>
            ))}
            {grader && <td>{labels ? `${labels.flawed} of ${labels.flawed + labels.sound} judged` : '-'}</td>}
          </tr>
        ))}
      </Table>
    </Panel>
  );
}

const FAILURES_NOTE =
  "Only the agent's failures are in the rates. The other trials count neither for it nor against it.";

export function Failures({ report }: Props) {
  const affected = report.variants.filter(({ trials }) => trials.resolved < trials.planned);
  if (affected.length === 0) return null;
  return (
    <Panel title="Failures by cause" note={FAILURES_NOTE}>
      <Table heading={['Variant', "The agent's", "The infrastructure's", 'Not run']} isProse>
        {affected.map(({ name, causes }) => (
          <tr key={name}>
            <th scope="row">
              <VariantName report={report} name={name} />
            </th>
            <td>{causesText(causes.unresolved) || '-'}</td>
            <td>{causesText(causes.infrastructure) || '-'}</td>
            <td>{causesText(causes.not_run) || '-'}</td>
          </tr>
        ))}
      </Table>
    </Panel>
  );
}
