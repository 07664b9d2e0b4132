import { count, plural } from '../../core/text/format.ts';
import { paragraphs } from '../../core/text/markdown.ts';
import { shortLine, table } from '../../core/text/table.ts';
import {
  ATTEMPT_COLUMNS,
  attemptCells,
  type Cell,
  GROUP_COLUMNS,
  groupCells,
  groupings,
  headlineCells,
  isEmpty,
  periodInWords,
  remarks,
} from '../../services/insight/report/cells.ts';
import type { Report } from '../../services/insight/schemas/report.ts';
import { printable } from '../../support/terminal.ts';
import { styled } from './style.ts';

const SHOWN_ATTEMPTS = 10;
const SHOWN_ISSUES = 5;

function inLine([value, ...basis]: Cell): string {
  return basis.length > 0 ? `${value} (${basis.join(', ')})` : value;
}

/** The figures on one line and their counts below, so that the table fits a terminal. */
function stacked(cells: readonly Cell[]): string[][] {
  const height = Math.max(...cells.map(({ length }) => length));
  return Array.from({ length: height }, (_, line) => cells.map((cell) => cell[line] ?? ''));
}

function section(title: string, rows: string[][], header?: string[]): string | false {
  const cells = (header ? [header, ...rows] : rows).map((row) => row.map((cell) => shortLine(printable(cell), 200)));
  return rows.length > 0 && `${styled('bold', title)}\n${table(cells)}`;
}

function failureRows({ failures }: Report): string[][] {
  return failures.map(({ cause, meaning, times, issues, issue_count }) => {
    const shown = issues.slice(0, SHOWN_ISSUES).map(({ identifier }) => identifier);
    const more = issue_count > shown.length ? ` and ${count(issue_count - shown.length)} more` : '';
    return [cause, plural(times, 'time'), meaning, `${shown.join(', ')}${more}`];
  });
}

/** A grouping with one group would only repeat the totals, so it is named and no more. */
function groupSections(report: Report): (string | false)[] {
  const all = groupings(report);
  const single = all.flatMap(({ title, rows: [only, other] }) =>
    only && !other ? `${title}: ${inLine(only.name)}` : [],
  );
  return [
    printable(single.join('\n')),
    ...all.map(({ title, rows }) => {
      const cells = rows.flatMap(({ name, figures }) => stacked([name, ...groupCells(figures)]));
      return rows.length > 1 && section(`By ${title.toLowerCase()}`, cells, ['', ...GROUP_COLUMNS]);
    }),
  ];
}

export function reportText(report: Report, { isOfOneIssue }: { isOfOneIssue: boolean }): string {
  const period = periodInWords(report.period);
  if (isEmpty(report)) {
    const further = report.period.since === null ? '' : ' `--since all` looks further back.';
    const advice = `Figures appear once an issue has been moved to the ready column.${further}`;
    return [`There is nothing to report for ${period}.`, !isOfOneIssue && advice, ...remarks(report)]
      .filter(Boolean)
      .join('\n');
  }
  const headline = Object.entries(headlineCells(report.total)).map(([name, [value, ...basis]]) => [
    name,
    value,
    basis.join(', '),
  ]);
  const attempts = report.attempts
    .slice(0, isOfOneIssue ? undefined : SHOWN_ATTEMPTS)
    .map((attempt) => [attempt.identifier, ...attemptCells(attempt).map(inLine), shortLine(attempt.title, 40)]);
  const proposals = report.proposals.map(({ identifier, title }) => [identifier, title]);
  return paragraphs(
    section(`Outcomes for ${period}`, headline),
    remarks(report).join('\n'),
    ...groupSections(report),
    section('Failures', failureRows(report)),
    section('Latest work', attempts, ['', ...ATTEMPT_COLUMNS, '']),
    section('Proposals that Drover filed', proposals),
  );
}
