/** The report, for a terminal of 80 columns. */

import { count, plural } from '../../../core/text/format.ts';
import { paragraphs } from '../../../core/text/markdown.ts';
import { shortLine, table, wrapped } from '../../../core/text/table.ts';
import { printable } from '../../../support/terminal.ts';
import type { EvaluationReport, VariantReport } from './report.ts';
import {
  COMPARED,
  causesText,
  comparisonsWith,
  conclusionOf,
  differenceText,
  FINDINGS,
  FLAGS,
  figuresOf,
  gateText,
  missingText,
  pText,
  SHOWN_COMPARISONS,
  scopeText,
  spentText,
  tallyText,
  testText,
  usageText,
} from './wording.ts';

const WIDTH = 80;
const MESSAGE_LENGTH = 200;

/** Colours text, where the reader has colours. */
export type Paint = (style: 'bold' | 'dim' | 'green' | 'red', text: string) => string;

type Remark = (variant: VariantReport, report: EvaluationReport) => string;

export function reportText(report: EvaluationReport, paint: Paint = (_, text) => text): string {
  const { variants, gate, model_grader: grader } = report;
  const section = (title: string, body: string, note?: string) =>
    body && [paint('bold', prose(title)), body, ...(note ? [paint('dim', prose(note, 2))] : [])].join('\n');
  const perVariant = (text: Remark) => remarks(report, text);
  const missing = missingText(report);
  return paragraphs(
    section(`Evaluation of ${report.suite}: ${scopeText(report)}`, ranking(variants), RANKING_NOTE),
    section('Compared case by case', comparisons(report), comparisonsNote(report)),
    section('Flags, in trials', perVariant(flagsText)),
    section(
      "The agent's failures",
      perVariant(({ causes }) => causesText(causes.unresolved)),
    ),
    missing && section(missing, perVariant(ungradedText)),
    grader &&
      section(
        `Model-labelled by ${grader.model}, for ${usageText(grader.usage)}`,
        perVariant(labelsText),
        'These are opinions of a model, and are in no rate, rank or gate.',
      ),
    prose(`${conclusionOf(report)}\n${spentText(report)}`),
    gate && paint(gate.passed ? 'green' : 'red', prose(gateText(gate, variants))),
  );
}

function prose(text: string, indent = 0): string {
  const margin = ' '.repeat(indent);
  return wrapped(printable(text), WIDTH - indent)
    .flatMap((line) => line.match(new RegExp(`.{1,${WIDTH - indent}}`, 'gu')) ?? [])
    .map((line) => margin + line)
    .join('\n');
}

/** A table whose first column holds names. Where they leave the figures no room, each has a line to itself. */
function namedTable(heading: string[], rows: string[][]): string {
  const all = [heading, ...rows].map((row) => row.map(printable));
  const whole = table(all);
  if (whole.split('\n').every((line) => line.length <= WIDTH)) return whole;
  const [top, ...figures] = table(all.map((row) => ['', ...row.slice(1)])).split('\n');
  return [top, ...rows.flatMap(([name = ''], index) => [prose(name, 2), figures[index]])].join('\n');
}

const RANKING_NOTE = 'Cost is the mean for a trial. Time and steps are medians.';

function ranking(variants: readonly VariantReport[]): string {
  const rows = variants.map((variant) => {
    const { rank, rate, interval, trials, cost, perUsd, time, steps } = figuresOf(variant);
    return [`${rank} ${variant.name}`, rate, interval, trials, cost, perUsd, time, steps];
  });
  return namedTable(['', 'Resolved', '95% CI', 'Trials', 'Cost', 'Per $', 'Time', 'Steps'], rows);
}

function comparisons({ comparisons: all, variants }: EvaluationReport): string {
  const shown = all.length > SHOWN_COMPARISONS ? comparisonsWith(variants[0]?.name, all) : all;
  const rows = shown.map((each) => [
    `${each.a} vs ${each.b}`,
    differenceText(each),
    tallyText(each),
    pText(each),
    COMPARED[each.verdict],
  ]);
  return rows.length > 0 ? namedTable(['', 'Points', 'Won-lost-tied', 'p', 'Difference'], rows) : '';
}

function comparisonsNote(report: EvaluationReport): string {
  const rest = report.comparisons.length > SHOWN_COMPARISONS ? ' The page and the JSON have them all.' : '';
  return testText(report) + rest;
}

/** A few words for each variant that there is anything to say of. */
function remarks(report: EvaluationReport, remark: Remark): string {
  const said = report.variants.flatMap((variant) => {
    const text = remark(variant, report);
    return text ? `${variant.name}: ${text}` : [];
  });
  return said.map((line) => prose(line, 4).slice(2)).join('\n');
}

function flagsText({ flags }: VariantReport): string {
  return FLAGS.flatMap((kind) => (flags[kind] > 0 ? `${FINDINGS[kind]} (${count(flags[kind])})` : [])).join(', ');
}

function ungradedText({ name, trials, causes }: VariantReport, report: EvaluationReport): string {
  const message = report.trials.find((trial) => trial.variant === name && trial.message)?.message ?? '';
  return [
    trials.not_run > 0 && `${count(trials.not_run)} not run: ${causesText(causes.not_run)}.`,
    trials.infrastructure > 0 &&
      `${plural(trials.infrastructure, 'infrastructure failure')}: ${causesText(causes.infrastructure)}. The first: ${shortLine(message, MESSAGE_LENGTH)}`,
  ]
    .filter(Boolean)
    .join(' ');
}

function labelsText({ name, model_labelled: labels }: VariantReport, { trials }: EvaluationReport): string {
  if (!labels) return '';
  const judged = `${count(labels.sound)} sound, ${count(labels.flawed)} flawed`;
  const missed = trials.find((trial) => trial.variant === name && trial.model_labelled?.verdict === 'not_judged');
  const reason = shortLine(missed?.model_labelled?.reason ?? '', MESSAGE_LENGTH);
  return missed ? `${judged}, ${count(labels.not_judged)} not judged. The first: ${reason}` : judged;
}
