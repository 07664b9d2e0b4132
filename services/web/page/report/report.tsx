import './report.css';
import type { ComponentChildren } from 'preact';
import type { Report } from '../../../api/contract.ts';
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
} from '../../../insight/report/cells.ts';
import { useResource } from '../data/resource.ts';
import { setTitle, useFragment } from '../lib/address.ts';
import { count, plural } from '../lib/format.ts';
import { Panel } from '../overview/overview.tsx';
import { Pending } from '../shell/pending.tsx';
import { OutsideLink } from '../text/link.tsx';
import { Sentence } from '../text/markdown.tsx';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';

/** Each reading goes over every task. */
const INTERVAL_MS = 5_000;
const PERIODS: Record<string, string> = { '7d': '7 days', '30d': '30 days', '90d': '90 days', all: 'All time' };

function Figure({ cell: [value, ...basis] }: { cell: Cell }) {
  return (
    <>
      <strong>{value}</strong> <small class="faint">{basis.join('\n')}</small>
    </>
  );
}

function IssueLink({ issue }: { issue: { identifier: string; title: string } }) {
  return (
    <a class="row" href={`/tasks/${issue.identifier}`}>
      <span class="faint figure">{issue.identifier}</span>
      <span class="clipped">{issue.title}</span>
    </a>
  );
}

function Table({ columns, rows }: { columns: string[]; rows: { head: ComponentChildren; cells: Cell[] }[] }) {
  return (
    <div class="report-table">
      <table>
        <thead>
          <tr>
            {columns.map((name) => (
              <th key={name} scope="col" class="caption">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ head, cells }, row) => (
            <tr key={row}>
              <th scope="row">{head}</th>
              {cells.map((cell, column) => (
                <td key={column} class="figure">
                  <Figure cell={cell} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Failures({ failures }: Pick<Report, 'failures'>) {
  if (failures.length === 0) return <p class="none">Nothing failed.</p>;
  return (
    <>
      {failures.map(({ cause, meaning, is_agents, times, issues, issue_count }) => (
        <details key={cause} class="report-cause">
          <summary>
            {meaning} <code class="faint for-wide">{cause}</code>{' '}
            <span class="badge" data-tone={is_agents ? 'warn' : undefined}>
              {is_agents ? 'Agent' : 'Infrastructure'}
            </span>{' '}
            <span class="faint figure">
              {plural(times, 'time')} on {plural(issue_count, 'issue')}
            </span>
          </summary>
          <ul>
            {issues.map((issue) => (
              <li key={issue.identifier}>
                <IssueLink issue={issue} />
              </li>
            ))}
            {issue_count > issues.length && <li class="faint">and {count(issue_count - issues.length)} earlier</li>}
          </ul>
        </details>
      ))}
    </>
  );
}

function Proposals({ proposals }: Pick<Report, 'proposals'>) {
  return (
    <ul>
      {proposals.map(({ identifier, title, url, filed_at }) => (
        <li key={identifier} class="entry">
          <ProposalLink identifier={identifier} title={title} url={url} />
          <span class="faint">
            <Ago time={filed_at} />
          </span>
        </li>
      ))}
    </ul>
  );
}

/** A card on a remote board has no page here until it has been made ready. */
function ProposalLink({ url, ...issue }: { identifier: string; title: string; url: string | null }) {
  if (url === null) return <IssueLink issue={issue} />;
  return (
    <OutsideLink href={url}>
      <span class="faint figure">{issue.identifier}</span> {issue.title}
    </OutsideLink>
  );
}

function Sections({ report }: { report: Report }) {
  return (
    <div class="overview report stack">
      <section class="panel" aria-label="Totals">
        <dl class="figures">
          {Object.entries(headlineCells(report.total)).map(([name, cell]) => (
            <div key={name}>
              <dt class="caption">{name}</dt>
              <dd class="figure">
                <Figure cell={cell} />
              </dd>
            </div>
          ))}
        </dl>
        <Remarks report={report} />
      </section>
      {report.proposals.length > 0 && (
        <Panel title="Proposals that Drover filed">
          <Proposals proposals={report.proposals} />
        </Panel>
      )}
      <Panel title="Failures">
        <Failures failures={report.failures} />
      </Panel>
      {groupings(report).map(({ title, rows }) => (
        <section key={title} class="panel" aria-label={`By ${title.toLowerCase()}`}>
          <Table
            columns={[title, ...GROUP_COLUMNS]}
            rows={rows.map(({ name, figures }) => ({ head: <Figure cell={name} />, cells: groupCells(figures) }))}
          />
        </section>
      ))}
      <Panel title="Latest work">
        <Table
          columns={['Issue', ...ATTEMPT_COLUMNS]}
          rows={report.attempts.map((each) => ({ head: <IssueLink issue={each} />, cells: attemptCells(each) }))}
        />
      </Panel>
    </div>
  );
}

function Remarks({ report }: { report: Report }) {
  const text = remarks(report).join(' ');
  return text === '' ? null : (
    <p class="report-remarks">
      <Sentence text={text} />
    </p>
  );
}

export function ReportPage() {
  const [chosen, choose] = useFragment('since');
  const since = chosen !== null && Object.hasOwn(PERIODS, chosen) ? chosen : '30d';
  const { data: report, failure } = useResource<Report>(`/report?since=${since}`, { intervalMs: INTERVAL_MS });
  setTitle('Report');
  return (
    <>
      <div class="bar">
        <h1>Report</h1>
        <span class="faint for-wide">{report && periodInWords(report.period)}</span>
        <select
          class="button push"
          aria-label="Period"
          value={since}
          onChange={(event) => choose(event.currentTarget.value)}
        >
          {Object.entries(PERIODS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </div>
      {!report ? (
        <Pending failure={failure} />
      ) : isEmpty(report) ? (
        <Empty icon="merge" title="Nothing to report yet">
          <p>Move an issue to the ready column. This page then shows how much of the work merges, and what it costs.</p>
          <Remarks report={report} />
          {since !== 'all' && <Button onClick={() => choose('all')}>Look at all time</Button>}
        </Empty>
      ) : (
        <Sections report={report} />
      )}
    </>
  );
}
